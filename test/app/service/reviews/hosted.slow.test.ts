import { expect, onTestFinished, test } from "vitest";
import { startService } from "../../../../src/app/service/service.js";
import { azureReviewStage } from "../../../forges/azure/review-stage.js";
import { githubReviewStage } from "../../../forges/github/review-stage.js";
import { gitlabReviewStage } from "../../../forges/gitlab/review-stage.js";
import { startFakeAnthropic } from "../../../support/fake-anthropic.js";
import { hostedAzure, hostedGithub, hostedGitlab } from "../../../support/hosted-forges.js";
import { BUGGY_CHANGE, confirm, openingOf, reviewing, SHOP } from "../../../support/scripted-review.js";
import { SILENT } from "../../../support/scripted-workflow.js";
import { eventually, MODEL, pusherTo, servicesFor } from "./scene.js";

/** `ref` is all that the repository holds of a fork's commit. */
const FORGES = {
  async GitHub() {
    const hosted = await hostedGithub(SHOP);
    const { world } = hosted.stage;
    // As for a huge pull request.
    world.routes["GET /pulls/\\d+/files"] = () => ({ json: [] });
    const show = (name: string, commit: string) => world.branches.set(name, commit);
    return { ...hosted, stage: githubReviewStage(hosted.stage), show, ref: "refs/pull/2/head" };
  },
  async GitLab() {
    const hosted = await hostedGitlab({ ...SHOP, "test/price.test.js": "grep -q discounted src/price.js\n" });
    const show = (name: string, commit: string) => hosted.stage.project.branches.set(name, commit);
    return { ...hosted, stage: gitlabReviewStage(hosted.stage), show, ref: "refs/merge-requests/1/head" };
  },
  async "Azure DevOps"() {
    const hosted = await hostedAzure(SHOP);
    const { world } = hosted.stage;
    world.changed = Object.keys(BUGGY_CHANGE);
    const show = (name: string, commit: string) => world.refs.set(`refs/heads/${name}`, commit);
    return { ...hosted, stage: azureReviewStage(hosted.stage), show, ref: "refs/pull/1/merge" };
  },
};

test.each(Object.entries(FORGES))(
  "a fork's pull request on %s is found by polling, and its diff comes from git alone (fault 11)",
  async (name, setUp) => {
    const { stage, forge, variables, bare, git, show, ref } = await setUp();
    const model = await startFakeAnthropic(reviewing({ verify: [confirm({ test: undefined, whyNoTest: "None." })] }));
    onTestFinished(() => model.close());
    const head = await (await pusherTo(bare, show))("topic", BUGGY_CHANGE);
    const trialMerge = () => git("commit-tree", "-p", "main", "-p", head, "-m", "Merge", `${head}^{tree}`);
    git("update-ref", ref, ref.endsWith("/merge") ? trialMerge() : head);
    git("update-ref", "-d", "refs/heads/topic");
    const number = stage.propose("outsider", "topic", { inFork: true, body: "Fixes #1" });

    const service = { pollSeconds: 1, retrySeconds: 0.1, shutdownSeconds: 1 };
    const review = { automatic: true, block: ["proof"], runUntrusted: name === "GitLab" };
    const settings = { forges: { work: forge }, models: MODEL, service, review };
    const services = await servicesFor(settings, { ...variables, ...model.variables });
    const failures: string[] = [];
    const started = await startService(services, { observer: SILENT, log: (text) => void failures.push(text) });
    onTestFinished(() => started.stop());

    await eventually(() => expect(failures.length > 0 || stage.reviewStatus(number)).toBeTruthy());
    expect(failures).toEqual([]);
    const body = expect.stringMatching(/not reproduced · advisory.*\(not tested\)/s);
    expect(stage.threads(number)).toEqual([{ path: "src/price.js", line: 3, replaces: [3, 3], body }]);
    const comments = await stage.forge.repository(stage.path).discussion(number).list();
    expect(comments).toMatchObject([{ body: expect.stringContaining("1 open finding") }]);
    expect(comments[0]?.body).toContain(review.runUntrusted ? "**Proof:** checked" : "No code of this change was run");
    expect(model.requests.map(openingOf)[0]).toContain("add subtracts");
  },
);
