import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { reviewSettings } from "../../../src/config/review-settings.js";
import { resolveSettings } from "../../../src/config/settings-files.js";
import { reviewCommandIn } from "../../../src/domain/comment-command.js";
import type { Fate, PostedFinding } from "../../../src/domain/posted-finding.js";
import type { Category } from "../../../src/domain/review.js";
import { briefingFor } from "../../../src/review/learning/briefing.js";
import { instructionsFileIn } from "../../../src/review/learning/instructions-file.js";
import { standingsIn } from "../../../src/review/learning/usefulness.js";
import { openSqliteStore } from "../../../src/store/sqlite.js";
import { findingAt } from "../../app/service/reviews/scene.js";
import { commitOn, file, open } from "../../git/support.js";
import { temporaryFolder } from "../../support/folders.js";
import { createRepository } from "../../support/repositories.js";
import { newRun } from "../../support/runs.js";
import { published, SILENT, scriptedDrive } from "../../support/scripted-workflow.js";

const DAY_MS = 86_400_000;
const forge = { name: "work", path: "Acme/Shop" };

async function memory() {
  const store = await openSqliteStore(join(temporaryFolder(), "state.db"));
  onTestFinished(() => store.close());
  let count = 0;
  const posted = (category: Category, fate: Fate): PostedFinding => ({
    ...{ id: `id${++count}`, repo: "shop", forge, pullRequest: { number: 1, url: "" }, runId: "run" },
    ...{ finding: findingAt(count, { category }), shownIn: "thread", fate, liked: false, vouched: true },
    postedAt: Date.now(),
  });
  const rate = (category: Category, fate: Fate, length: number, more: Partial<PostedFinding> = {}) =>
    store.reviews.save(Array.from({ length }, () => ({ ...posted(category, fate), ...more })));
  const brief = (block: Category[] = []) => briefingFor(store.reviews, forge, 2, reviewSettings.parse({ block }));
  return { store, rate, brief };
}

test("a category goes quiet below the floor, in its own repository, and comes back as its ratings age", async () => {
  const { store, rate, brief } = await memory();
  await rate("convention", "addressed", 2);
  await rate("convention", "dismissed", 7);
  await rate("convention", "dismissed", 9, { forge: { ...forge, path: "acme/other" } });
  await rate("proof", "dismissed", 20);
  expect(await brief()).toMatchObject({ quietCategories: [], suppressed: { length: 7 } });
  await rate("convention", "ignored", 1);
  expect((await brief()).quietCategories).toEqual(["convention"]);
  const later = await standingsIn(store.reviews, { forge }, { minUsefulPercent: 30 }, Date.now() + 31 * DAY_MS);
  expect(later.filter(({ quiet }) => quiet)).toEqual([]);
});

test("a judged category blocks only at 95% of 40 ratings that someone vouches for", async () => {
  const { rate, brief } = await memory();
  const blocking = async () => (await brief(["security", "policy"])).blockingCategories;
  await rate("security", "addressed", 38);
  await rate("security", "addressed", 50, { vouched: false });
  await rate("correctness", "addressed", 50);
  await rate("security", "dismissed", 1);
  expect(await blocking()).toEqual(["policy"]);
  await rate("security", "dismissed", 1);
  expect(await blocking()).toEqual(["security", "policy"]);
  await rate("security", "dismissed", 1);
  expect(await blocking()).toEqual(["policy"]);
});

test("what reviewers ask on the agent's own pull request is remembered once", async () => {
  const { store } = await memory();
  await store.runs.create({ ...newRun("fix"), request: { repo: "shop", requestedBy: "writer", served: true, forge } });
  const requests = [{ commentId: "9", by: "reviewer", place: "a.ts:3", text: "Use cents." }];
  const round = { type: "round_started", from: "c0ffee", round: { cause: "review", requests } } as const;
  const drive = scriptedDrive(store, { work: () => [...published(7), round, round] });
  await drive("fix", { observer: SILENT, signal: AbortSignal.any([]) });
  expect(await store.reviews.remarks({ ...forge, path: "acme/shop" }, 10)).toMatchObject([
    { pullRequest: 7, by: "reviewer", text: expect.stringContaining("a.ts:3: Use cents.") },
  ]);
  expect(await store.agenda.due("lessons", "work", 10)).toHaveLength(1);
});

test("a repository can neither turn reviews on, nor run strangers' code, nor lift a block", () => {
  const repository = { review: { automatic: true, runUntrusted: true, block: ["proof"], replies: 99 } };
  expect(resolveSettings({ operator: { review: { block: ["policy"] } }, repository }).review).toMatchObject({
    ...{ automatic: false, runUntrusted: false, replies: 10 },
    block: ["policy", "proof"],
  });
});

test.each([
  ["/pullwright dismiss", { verb: "dismiss", rest: "" }],
  ["No. @bot /PULLWRIGHT Dismiss: `a < b` is\r\nmeant", { verb: "dismiss", rest: "`a < b` is\nmeant" }],
  ["/pullwright fix `0123456789ab`", { verb: "fix", rest: "0123456789ab" }],
  ["> /pullwright override", undefined],
  ["Comment `/pullwright override` to go on", undefined],
  ["do not /pullwright override", undefined],
  ["/pullwright reviewer", undefined],
])("reads the command in %j", (text, command) => {
  expect(reviewCommandIn(text, "bot")).toEqual(command);
});

test("rules go into the file that the bots read, at the end of their section", async () => {
  const source = createRepository({ "a.txt": "" });
  const repository = await open(source.folder);
  const { commit } = await repository.pin();
  async function withRule(...files: ReturnType<typeof file>[]) {
    const tree = await repository.tree(await commitOn(repository, commit, files));
    const change = (await instructionsFileIn(tree)).withRules(["New."]);
    return change && "content" in change ? [change.path, Buffer.from(change.content).toString()] : change;
  }
  expect(await withRule()).toEqual(["AGENTS.md", "## Learned from reviews\n\n- New.\n"]);
  const sections = file("docs/rules.md", "## Learned from reviews\n\n- Old.\n\n## Tests\n");
  expect(await withRule(file("CLAUDE.md", "docs/rules.md", "120000"), sections)).toEqual([
    "docs/rules.md",
    "## Learned from reviews\n\n- Old.\n- New.\n\n## Tests\n",
  ]);
  expect(await withRule(file("agents.md", "- New.\n"))).toBeUndefined();
});
