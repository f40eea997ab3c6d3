import { expect, onTestFinished, test } from "vitest";
import { localReviewOrder } from "../../src/app/reviews/local.js";
import { startReview } from "../../src/app/reviews/start.js";
import { approveRun } from "../../src/app/runs/steer-run.js";
import { submitRun } from "../../src/app/service/submit.js";
import { lastEntry } from "../../src/domain/journal.js";
import type { Run } from "../../src/domain/run.js";
import { startFakeAnthropic } from "../support/fake-anthropic.js";
import { createRepository } from "../support/repositories.js";
import { newRun } from "../support/runs.js";
import { FIXED_SOURCE, following, TICKET } from "../support/scripted-fix.js";
import { BUGGY_CHANGE, CANDIDATE, reviewing, SHOP } from "../support/scripted-review.js";
import { SHELL_FIX, SHELL_PROJECT } from "../support/shell-project.js";
import { type Backend, engineScene } from "./scene.js";

/** The real stages, git and sandbox, which must behave alike under every engine. */
export function workflowSuite(backend: Backend) {
  test("a fix waits for approval and is proven, while a review reproduces its finding", async () => {
    const model = await startFakeAnthropic(reviewing({ other: following(SHELL_FIX) }));
    onTestFinished(() => model.close());
    const operator = { models: { strong: ["anthropic/claude-sonnet-5-6"] }, policy: { approveEveryPlan: true } };
    const { services, store, start, reaches } = await engineScene(backend, operator, model.variables);
    const [buggy, shop] = [createRepository(SHELL_PROJECT), createRepository(SHOP)];
    shop.git("switch", "--quiet", "--create", "topic");
    shop.commit(BUGGY_CHANGE, "Add a shipping fee");
    await start();

    const ticket = { ...newRun("").ticket, body: TICKET };
    const fix = await submitRun(services, {
      ticket,
      request: { repo: buggy.folder, requestedBy: "ana" },
      again: false,
    });
    await reaches(fix.id, { status: "waiting" });

    const wish = { repo: shop.folder, head: "topic", base: "main", requestedBy: "ana", again: false };
    const order = await localReviewOrder(services, { ...wish, trust: "trusted", execute: true });
    const { run: review } = await startReview(services, { ...order, request: { ...order.request, served: true } });
    await reaches(review.id, { finalStatus: "ready_for_review" });
    expect(lastEntry(await store.journals.read(review.id), "review_completed")?.review.findings).toMatchObject([
      { title: CANDIDATE.title, evidence: "reproduced" },
    ]);

    await approveRun(services, (await store.runs.get(fix.id)) as Run, "ben");
    await reaches(fix.id, { finalStatus: "ready_for_review" });
    const { proof, branch } = await store.runs.records(fix.id);
    expect(proof?.verdict).toBe("proven");
    expect(buggy.git("show", `${branch?.name}:src/add.js`).trim()).toBe(FIXED_SOURCE.trim());
  });
}
