import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { withRepository } from "../../src/app/repositories/with-repository.js";
import { driveFix } from "../../src/app/runs/drive-fix.js";
import { findOrCreateFix } from "../../src/app/runs/start-fix.js";
import { cancelRun } from "../../src/app/runs/steer-run.js";
import { FactCache } from "../../src/codebase/symbols/fact-cache.js";
import { parseTicket } from "../../src/fix/tickets/written.js";
import { tryLock } from "../../src/workspace/lock.js";
import { startFakeAnthropic } from "../support/fake-anthropic.js";
import type { Files } from "../support/folders.js";
import { localRun } from "../support/local-run.js";
import { call, TICKET } from "../support/scripted-fix.js";
import { SHELL_PROJECT } from "../support/shell-project.js";

const SETTINGS = { models: { strong: ["anthropic/claude-sonnet-5-6"] } };
const HAND_BACK = { calls: [call("hand_back", { reason: "A person must decide." })] };

async function scene(files: Files, beforeAnswering = async (): Promise<unknown> => undefined) {
  const model = await startFakeAnthropic(() => beforeAnswering().then(() => HAND_BACK));
  onTestFinished(() => model.close());
  const { services, run, git } = await localRun({ ...SHELL_PROJECT, ...files }, SETTINGS, model.variables);
  const codebases = await services.codebases();
  const [index = ""] = await withRepository(services, run.request, async ({ id }) => codebases.foldersOf(id));
  const said: string[] = [];
  async function start(text: string, wishes = {}) {
    const ticket = parseTicket(Buffer.from(text), { name: "The ticket", source: "issue" });
    const order = { ticket, request: { ...run.request, ...wishes }, again: true };
    const started = (await findOrCreateFix(services, order)).run;
    const observer = { onEntry() {}, onAnnouncement: (_: string, line: string) => void said.push(line) };
    const driving = { observer, signal: new AbortController().signal, overrides: {} };
    return { run: started, ended: driveFix(services, started.id, driving) };
  }
  return { services, codebases, git, index, said, start };
}

test.each([TICKET, "Fix add"])("a cancellation does not wait for the index: %s", async (text) => {
  const { services, codebases, index, start } = await scene({});
  // As if another process were in the middle of a long build.
  onTestFinished(tryLock(join(index, "lock"), join(index, "locking")) as () => void);
  const open = vi.spyOn(codebases, "open");
  const { run, ended } = await start(text);
  await expect.poll(() => open.mock.calls.length, { timeout: 60_000 }).toBe(1);
  await cancelRun(services, run, "writer");
  expect(await ended).toEqual({ kind: "done" });
  expect(open.mock.calls.map(([{ signal }]) => signal?.aborted)).not.toContain(false);
});

test("a served run shows its first build, and parses every file while the model thinks", async () => {
  const files = Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`lib/${at}.js`, `function f${at}() {}\n`]));
  const parsing = new EventEmitter();
  const parsed = once(parsing, "done");
  const { git, index, said, start } = await scene(files, () => parsed);
  const { ended } = await start(TICKET, { served: true });
  const cache = new FactCache(index);
  onTestFinished(() => cache.close());
  await expect.poll(() => cache.completeCommit(), { timeout: 60_000 }).toBe(git("rev-parse", "HEAD"));
  parsing.emit("done");
  await ended;
  expect(cache.has({ blob: git("rev-parse", "HEAD:lib/499.js"), language: "javascript" })).toBe(true);
  expect(said).toContain("Indexing words: 504 of 504 files");
});
