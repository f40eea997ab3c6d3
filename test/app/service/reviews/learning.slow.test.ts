import { expect, test } from "vitest";
import { categoryStandings, listSuppressions, undoSuppression } from "../../../../src/app/reviews/memory.js";
import { reviewSettings } from "../../../../src/config/review-settings.js";
import { briefingFor } from "../../../../src/review/learning/briefing.js";
import { USERS } from "../../../forges/gitlab/fake-state.js";
import { deskScene, findingAt, numbered } from "./scene.js";

const BUGS = { "code.txt": numbered({ 5: "bug 5", 30: "bug 30" }) };
const FINDINGS = (
  [
    [4, "critical"],
    [5, "high"],
    [6, "medium"],
    [7, "low"],
  ] as const
).map(([line, severity]) => findingAt(line, { severity }));

test("only people with write access teach it, and a dismissal can be undone", async () => {
  const { propose, reviewed, look, stage, say, services, store, summaries } = await deskScene();
  const first = await propose(BUGS);
  await reviewed(first, { findings: [...FINDINGS, findingAt(18)] });
  const fates = async () =>
    (await store.reviews.findings({ number: first, limit: 9 }))
      .toSorted((a, b) => a.finding.line - b.finding.line)
      .map(({ fate, liked, dismissal }) => dismissal?.how ?? (liked ? "liked" : fate));
  const outside = /code.txt:18.*`(\w{12})`/.exec(summaries(first)[0] ?? "")?.[0].slice(-14);
  for (const by of ["outsider", "writer"] as const) {
    stage.react(first, 0, by, false);
    stage.react(first, 1, by, true);
    stage.resolve(first, 2, by);
    say(first, by, `/pullwright dismiss ${outside}: we use \`round\` here`);
    await look(first);
    if (by === "outsider") expect(new Set(await fates())).toEqual(new Set(["open"]));
  }
  expect(await fates()).toEqual(["reaction", "liked", "resolving", "open", "command"]);
  stage.merge(first);
  await look(first);
  expect((await fates())[3]).toBe("ignored");
  expect(await categoryStandings(services)).toMatchObject([{ category: "correctness", useful: 1, rated: 5 }]);

  const nextBriefing = () =>
    briefingFor(store.reviews, { name: "work", path: stage.path }, 99, reviewSettings.parse({}));
  const told = await nextBriefing();
  expect(told.suppressed.map(({ fingerprint }) => fingerprint).sort()).toEqual(["f18", "f4", "f6"]);
  expect(told.negativeExamples).toContainEqual(expect.objectContaining({ reason: "we use `round` here" }));
  const [{ id, finding } = expect.unreachable()] = await listSuppressions(services);
  await undoSuppression(services, id.slice(0, 8).toUpperCase(), "tester");
  const { suppressed } = await nextBriefing();
  expect(suppressed.map(({ fingerprint }) => fingerprint)).not.toContain(finding.fingerprint);
  expect(suppressed).toHaveLength(2);
  await expect(undoSuppression(services, "nothing", "tester")).rejects.toMatchObject({ kind: "usage" });
});

test("a thread that is resolved just before its fix is pushed was addressed after all", async () => {
  const { propose, reviewed, look, push, stage, services } = await deskScene();
  const number = await propose(BUGS);
  await reviewed(number, { findings: [findingAt(5)] });
  stage.resolve(number, 0, "writer");
  await look(number);
  expect(await listSuppressions(services)).toHaveLength(1);
  await push(number, { "code.txt": numbered({ 5: "mended" }) });
  const { open } = await reviewed(number, { earlier: [{ finding: findingAt(5), state: "fixed", reason: "" }] });
  expect([open.length, await listSuppressions(services)]).toEqual([1, []]);
  expect(await categoryStandings(services)).toMatchObject([{ useful: 1, rated: 1 }]);
});

test("a finding whose dismissal by resolving is undone comes back in a new thread", async () => {
  const { propose, reviewed, look, say, stage, services, summaries } = await deskScene();
  const number = await propose(BUGS);
  await reviewed(number, { findings: [findingAt(5)] });
  stage.resolve(number, 0, "writer");
  await look(number);
  await undoSuppression(services, (await listSuppressions(services))[0]?.id ?? "", "tester");
  say(number, "writer", "/pullwright review");
  await reviewed(number, { findings: [findingAt(5)] });
  expect([await listSuppressions(services), stage.threads(number).length]).toEqual([[], 2]);
  expect(summaries(number)).toEqual([expect.stringContaining("1 open finding")]);
});

test("feedback that recurs becomes one pull request on AGENTS.md, and a rule turned down stays down", async () => {
  const { store, stage, errands, answers, model, project, hosted } = await deskScene({
    files: { "AGENTS.md": "# Shop\r\n\r\nBe brief.\r\n" },
  });
  const forge = { name: "work", path: stage.path };
  let count = 0;
  async function hear(pullRequests: number[], ...rules: object[]) {
    const remark = (pullRequest: number) => ({
      id: `r${++count}`,
      forge,
      pullRequest,
      by: "writer",
      text: "Use cents, @all.",
      at: count,
    });
    await store.reviews.addRemarks(pullRequests.map(remark));
    answers.splice(0, 1, `Here:\n${JSON.stringify({ rules })}`);
    for (const _ of [1, 2]) await errands.learn(stage.path);
  }
  const proposals = () => project.items.filter(({ kind }) => kind === "merge_request");

  await hear([1, 1, 1], { rule: "Unasked.", remarks: [1, 2, 3] });
  expect(model.requests).toEqual([]);
  await hear(
    [2],
    { rule: "On one pull request.", remarks: [2, 3, 4, 99] },
    { rule: "Keep money in cents.", remarks: [1, 2, 3] },
  );
  await hear([3, 4], { rule: "Name tests after behaviour.", remarks: [1, 2, 3] });
  expect(model.requests).toHaveLength(2);
  expect(proposals()).toMatchObject([
    { labels: ["agent-written"], description: expect.stringMatching(/Keep money in cents.*@\u200Ball.*Name tests/s) },
  ]);
  expect(hosted.git("show", "pullwright/review-rules-1:AGENTS.md")).toBe(
    "# Shop\r\n\r\nBe brief.\r\n\r\n## Learned from reviews\r\n\r\n- Keep money in cents.\r\n- Name tests after behaviour.",
  );

  project.end(proposals()[0] ?? expect.unreachable(), USERS.writer, "closed");
  await hear([5, 6, 7], { rule: "Keep money in cents.", remarks: [1, 2, 3] });
  expect(proposals()).toHaveLength(1);
  await hear([8], { rule: "Log in UTC.", remarks: [1, 2, 3] });
  expect(proposals().map(({ state }) => state)).toEqual(["closed", "opened"]);
  expect(hosted.git("diff", "main", "pullwright/review-rules-2")).not.toContain("cents");
});
