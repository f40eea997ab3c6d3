import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { openSqliteStore } from "../../src/store/sqlite.js";
import { fixScene, MODEL } from "../support/fix-scene.js";
import { createRepository } from "../support/repositories.js";
import { call, FINISH, FIX, FIXED_SOURCE, following, plan, TICKET } from "../support/scripted-fix.js";
import { SHELL_PROJECT } from "../support/shell-project.js";

const SEED = Number(process.env.DRILL_SEED ?? 1);
const KILLER = new URL("../support/kill-at-boundary.mjs", import.meta.url).href;
const RUN = ["run", TICKET, "--json", ...MODEL];
const NEW_TEST = "grep -q 'a + b' src/add.js\n";
const WRITE_TEST = call("write_file", { path: "test/sum.test.js", content: NEW_TEST });

type Scene = Awaited<ReturnType<typeof fixScene>>;

/** The command appends, so running it twice, or keeping half of it, gives another tree. */
function sceneWith(pause: string) {
  const append = call("run", { command: `echo one >> NOTES.md; ${pause}; echo two >> NOTES.md` });
  const steps = [plan("src/add.js", "test/sum.test.js", "NOTES.md"), WRITE_TEST, append, FIX, FINISH];
  return fixScene({ files: SHELL_PROJECT, script: following(steps) });
}

async function expectWholeRecovery(scene: Scene, { lostReplies = 0 } = {}) {
  const { code, json, stderr } = await scene.start(RUN).ended;
  expect(code, stderr).toBe(0);
  const fixed = { "src/add.js": FIXED_SOURCE, "test/sum.test.js": NEW_TEST, "NOTES.md": "one\ntwo\n" };
  const expected = createRepository({ ...SHELL_PROJECT, ...fixed }).git("rev-parse", "HEAD^{tree}");
  expect(scene.branches()).toEqual([json.branch]);
  expect(scene.git("rev-parse", `${json.branch}^{tree}`, `${json.branch}^`)).toBe(`${expected}\n${scene.first}`);
  expect(readdirSync(join(scene.home, "pull-requests"))).toEqual([`${json.runId}.md`]);

  const { requests } = scene.model;
  expect(requests.map(({ violation }) => violation).filter(Boolean)).toEqual([]);
  const repeats = requests.length - new Set(requests.map(({ turn }) => turn)).size;
  expect(repeats).toBeLessThanOrEqual(lostReplies);
  return requests;
}

async function lastEventType(scene: Scene) {
  const store = await openSqliteStore(join(scene.home, "pullwright.db"));
  const [run] = await store.runs.list({ limit: 1 });
  const last = run && (await store.journals.read(run.id)).at(-1);
  await store.close();
  return last && (last.type === "tool_started" ? `${last.type} ${last.name}` : last.type);
}

/** False once the run has fewer boundaries than that. */
async function killAt(side: "before" | "after", boundary: number) {
  const scene = await sceneWith("true");
  const options = { nodeOptions: ["--import", KILLER], variables: { KILL_AT: `${side}:${boundary}` } };
  const { signal, code } = await scene.start(RUN, options).ended;
  if (signal !== "SIGKILL") {
    expect(code).toBe(0);
    return false;
  }
  // A reply that arrived but was never stored is the one thing that has to be asked for again.
  const inFlight = side === "before" && (await lastEventType(scene)) === "model_requested";
  await expectWholeRecovery(scene, { lostReplies: inFlight ? 1 : 0 });
  return true;
}

test("killed after every write to the journal, and before some, a run resumes to the same tree and one branch", async () => {
  let boundaries = 0;
  while (await killAt("after", boundaries + 1)) boundaries++;
  expect(boundaries).toBeGreaterThan(25);

  // The last two follow the outside effects: the push and the description.
  const sampled = fc.sample(fc.integer({ min: 1, max: boundaries - 2 }), { seed: SEED, numRuns: 4 });
  const all = Array.from({ length: boundaries }, (_, index) => index + 1);
  for (const boundary of process.env.DRILL_SEED ? all : [...sampled, boundaries - 1, boundaries]) {
    expect(await killAt("before", boundary)).toBe(true);
  }
}, 1_500_000);

test.for(fc.sample(fc.integer({ min: 100, max: 900 }), { seed: SEED, numRuns: 2 }))(
  "killed %i ms into a command, the call is answered as interrupted and its half-done work is gone",
  async (delay) => {
    const scene = await sceneWith("sleep 4");
    const { child, ended } = scene.start(RUN);
    await vi.waitUntil(() => scene.model.requests.length === 3, { timeout: 100_000, interval: 10 });
    await vi.waitUntil(async () => (await lastEventType(scene)) === "tool_started run", {
      timeout: 100_000,
      interval: 10,
    });
    await sleep(delay);
    child.kill("SIGKILL");
    await ended;

    const requests = await expectWholeRecovery(scene);
    expect(requests.filter(({ lastText }) => /interrupted/i.test(lastText))).toHaveLength(1);
  },
);
