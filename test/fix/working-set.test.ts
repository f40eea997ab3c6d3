import { expect, test } from "vitest";
import { fixScene, MODEL } from "../support/fix-scene.js";
import { writeFiles } from "../support/folders.js";
import { call, following } from "../support/scripted-fix.js";

const script = following([call("hand_back", { reason: "A person must decide." })]);

test("the agent starts from a working set, which the record keeps, and learns of tickets from before its base", async () => {
  const scene = await fixScene({ script });
  const { json: first } = await scene.run();
  expect(first.workingSet[0]).toMatchObject({ path: "src/add.js", why: expect.stringContaining("named in the text") });
  const opening = JSON.stringify(scene.model.requests[0]?.body.messages[0]);
  expect(opening).toContain(`%): ${first.workingSet[0].why.split('"')[0]}`);
  expect(opening).toContain("src/add.js: add:1");
  expect((await scene.pullwright("runs", "show", first.runId)).stdout).toContain(first.workingSet[0].why);

  const similar = "add(1, 1) in src/add.js returns 0, but it should return the sum, 2.";
  const earlier = { kind: "ticket", reference: `run ${first.runId}`, title: first.task.title };
  expect((await scene.pullwright("search", similar, "--json")).json.related).not.toContainEqual(earlier);
  // A commit's time is in whole seconds.
  await new Promise((resolve) => setTimeout(resolve, Date.parse(first.createdAt) + 1000 - Date.now()));
  scene.commit({ "README.md": "A calculator.\n" });
  expect((await scene.pullwright("run", similar, "--json", ...MODEL)).json.related).toContainEqual(earlier);
});

test("a run that cannot have the index goes on, with a warning", async () => {
  const scene = await fixScene({ script });
  writeFiles(scene.home, { index: "a file where the index's folder should be" });
  const { json } = await scene.run();
  expect(json).toMatchObject({ workingSet: [], reason: expect.stringContaining("A person must decide.") });
  expect(json.warnings).toContainEqual(expect.stringContaining("without a working set"));
});
