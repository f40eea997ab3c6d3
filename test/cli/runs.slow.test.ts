import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { fixScene, MODEL } from "../support/fix-scene.js";
import {
  call,
  FINISH,
  FIX,
  FIXED_SOURCE,
  following,
  HONEST_FIX,
  PLAN,
  TICKET,
  WRITE_TEST,
} from "../support/scripted-fix.js";

const LONG_COMMAND = call("run", { command: "sleep 600" });
const until = (condition: () => boolean) => vi.waitUntil(condition, { timeout: 100_000, interval: 20 });

test("revise answers a hand-back, then amends the same branch, and apply takes the change", async () => {
  const question = call("hand_back", { reason: "Should add accept strings?" });
  const comment = call("edit_file", { path: "src/add.js", old: "export", new: "// Numbers only.\nexport" });
  const scene = await fixScene({ script: following([question, ...HONEST_FIX, FINISH, comment, FINISH]) });

  const { code, json: asked } = await scene.run();
  expect([code, asked.finalStatus, scene.branches()]).toEqual([1, "needs_human", []]);
  expect(asked.reason).toContain("Should add accept strings?");

  const { json: first } = await scene.pullwright(
    "runs",
    "revise",
    asked.runId.slice(0, 6),
    "No: numbers only.",
    "--json",
  );
  expect(scene.model.requests[1]?.lastText).toContain("No: numbers only.");
  expect((await scene.pullwright("runs", "apply", asked.runId)).code).toBe(0);
  const { json: second } = await scene.pullwright("runs", "revise", asked.runId, "Say so in a comment.", "--json");

  expect(second.proof.verdict).toBe("proven");
  expect(scene.branches()).toEqual([first.branch]);
  expect(scene.git("rev-parse", `${first.branch}^`)).toBe(first.proof.head.commit);
  expect(readdirSync(join(scene.home, "pull-requests"))).toHaveLength(1);
  expect(scene.model.requests.map(({ violation }) => violation).filter(Boolean)).toEqual([]);

  expect((await scene.pullwright("runs", "apply", asked.runId)).code).toBe(0);
  expect(readFileSync(join(scene.folder, "src/add.js"), "utf8")).toBe(`// Numbers only.\n${FIXED_SOURCE}`);
  expect(scene.git("diff", "--cached", "--name-only")).toBe("");
  expect((await scene.pullwright("runs", "list")).stdout).toMatch(new RegExp(`${asked.runId} +Ready for review`));
  expect((await scene.pullwright("runs", "list", "--json")).json).toEqual([second]);
  expect((await scene.pullwright("runs", "show", asked.runId)).stdout).toMatch(/edit +src\/add\.js[\s\S]*proven/);
});

test("a revision never overwrites a person's commit on the branch", async () => {
  const comment = call("edit_file", { path: "src/add.js", old: "export", new: "// A note.\nexport" });
  const scene = await fixScene({ script: following([...HONEST_FIX, FINISH, comment, FINISH]) });
  const { json: record } = await scene.run();
  const theirs = scene.git("commit-tree", "-p", record.branch, "-m", "By hand", `${record.branch}^{tree}`);
  scene.git("branch", "--force", record.branch, theirs);

  const { json } = await scene.pullwright("runs", "revise", record.runId, "Add a note.", "--json");

  expect(json).toMatchObject({ finalStatus: "blocked", handBack: { cause: "push_moved" } });
  expect(scene.git("rev-parse", record.branch)).toBe(theirs);
});

test("cancel stops a run in another process, for good", async () => {
  const scene = await fixScene({ script: following([PLAN, LONG_COMMAND]) });
  const running = scene.start(["run", TICKET, "--json", ...MODEL]);
  await until(() => scene.model.requests.length === 2);
  const [{ runId }] = (await scene.pullwright("runs", "list", "--json")).json;

  const cancelled = await scene.pullwright("runs", "cancel", runId, "--json");

  expect([cancelled.code, cancelled.json.finalStatus]).toEqual([0, "abandoned"]);
  expect((await running.ended).code).toBe(1);
  expect((await scene.pullwright("runs", "resume", runId, "--json")).json.finalStatus).toBe("abandoned");
  expect(scene.model.requests).toHaveLength(2);
});

test("after Ctrl-C, and with every workspace lost, the same command goes on with the files as they were", async () => {
  const afterwards = following([PLAN, WRITE_TEST, FIX, call("run", { command: "cat src/add.js" }), FINISH]);
  let interrupted = false;
  const scene = await fixScene({
    script: (request) => (!interrupted && request.turn === 3 ? { fault: "stall" } : afterwards(request)),
  });
  const running = scene.start(["run", TICKET, "--json", ...MODEL]);
  await until(() => scene.model.requests.length === 4);
  interrupted = true;
  running.child.kill("SIGINT");
  expect((await running.ended).code).toBe(130);
  expect((await scene.pullwright("clean", "--older-than", "0")).code).toBe(0);

  const { json } = await scene.run();

  expect(json.proof.verdict).toBe("proven");
  expect(scene.model.requests[5]?.lastText).toContain("a + b");
});

test("runs at the same time do not collide, and the same ticket twice is one run", async () => {
  const scene = await fixScene();
  const tickets = [TICKET, TICKET, `${TICKET} Seen in the basket.`, `${TICKET} Seen at checkout.`];

  const results = await Promise.all(tickets.map((ticket) => scene.pullwright("run", ticket, "--json", ...MODEL)));

  expect(results.map(({ code, stderr }) => code === 0 || stderr)).toEqual([true, true, true, true]);
  expect(results[0]?.json.runId).toBe(results[1]?.json.runId);
  expect(scene.branches()).toHaveLength(3);
  expect(scene.model.requests.filter(({ turn }) => turn === 0)).toHaveLength(3);
});
