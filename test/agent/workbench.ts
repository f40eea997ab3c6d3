import { afterAll, beforeAll, onTestFinished } from "vitest";
import type { z } from "zod";
import { createAgent } from "../../src/agent/agent.js";
import { FIX_SYSTEM_PROMPT, fixOpening } from "../../src/agent/fix-prompt.js";
import { createFixTools } from "../../src/agent/fix-tools.js";
import { budgetSettings } from "../../src/config/budget-settings.js";
import type { ProjectSettings } from "../../src/config/project-settings.js";
import { sha256 } from "../../src/domain/digest.js";
import { entriesOf, lastEntry } from "../../src/domain/journal.js";
import { lazy } from "../../src/domain/lazy.js";
import type { Ticket } from "../../src/domain/ticket.js";
import { closedAfterTest, gatewayFor } from "../models/harness.js";
import { startFakeAnthropic } from "../support/fake-anthropic.js";
import type { FakeReply } from "../support/fake-model-server.js";
import { type Files, makeFolder, removeFolder } from "../support/folders.js";
import { createParts } from "../support/parts.js";
import { createRepository } from "../support/repositories.js";
import { call, calls, MemoryJournal, NEVER_ABORTED } from "./harness.js";

export const TICKET: Ticket = {
  source: "issue",
  title: "Totals are wrong",
  body: "add(1, 2) gives -1.",
  acceptanceCriteria: [],
  allowedPaths: [],
  forbiddenPaths: [],
};

interface Setup {
  readonly settings?: ProjectSettings;
  readonly budget?: z.input<typeof budgetSettings>;
  /** Adds to the repository's first commit what `files` cannot express. */
  prepare?(folder: string): void;
}

/** Call at the top of a test file. Gives a way to open a repository, with the real agent, git and sandbox. */
export function useWorkbenches() {
  let home = "";
  let parts: ReturnType<typeof createParts>;
  beforeAll(() => {
    home = makeFolder();
    parts = createParts(home);
  });
  afterAll(async () => {
    await parts.codebases.close();
    removeFolder(home);
  });

  return async (files: Files, setup: Setup = {}) => {
    const source = createRepository(files);
    setup.prepare?.(source.folder);
    const baseCommit = setup.prepare ? source.commit({}) : source.first;
    const repository = await parts.git.open(source.folder);
    await repository.pin();
    const tree = await repository.tree(baseCommit);
    const settings = setup.settings ?? {};
    const project = await parts.projects.load({ repository, baseCommit, settings, trust: "trusted", onNotice() {} });
    const workbench = await project.openWorkbench([]);
    onTestFinished(async () => {
      await workbench.dispose();
      await repository.close();
    });

    let next: FakeReply = {};
    const server = await closedAfterTest(startFakeAnthropic(() => next));
    const journal = new MemoryJournal();
    const budget = budgetSettings.parse(setup.budget ?? {});
    const agent = createAgent({
      journal,
      budget,
      models: await gatewayFor(server.variables),
      tools: createFixTools({
        journal,
        budget,
        repository,
        baseCommit,
        project,
        workbench: async () => workbench,
        codebase: lazy(() => parts.codebases.open({ repository, commit: baseCommit })),
      }),
      system: FIX_SYSTEM_PROMPT,
      opening: () => fixOpening({ ticket: TICKET, tree, project }),
      gate: async () => ({ decision: "allow", reason: "" }),
      async checkpoint() {
        const changes = (await workbench.workspace.changes()).map((change) =>
          "content" in change ? { path: change.path, mode: change.mode, blob: sha256(change.content) } : change,
        );
        return [{ type: "checkpoint_saved", changes }];
      },
    });

    /** Has the model make one call, and gives what came of it. */
    async function use(name: string, input: object = {}) {
      next = calls(call(name, input));
      await agent.step(NEVER_ABORTED);
      const step = await agent.step(NEVER_ABORTED);
      const finished = lastEntry(journal.entries, "tool_finished");
      return { step, output: finished?.output ?? "", result: finished?.activity.result };
    }
    /** Has the model send several calls in one reply, and gives the result of each. */
    async function useTogether(...list: ReturnType<typeof call>[]) {
      next = calls(...list);
      for (let step = 0; step <= list.length; step++) await agent.step(NEVER_ABORTED);
      return entriesOf(journal.entries, "tool_finished")
        .slice(-list.length)
        .map(({ activity }) => activity.result);
    }
    const plan = (...planned: string[]) => use("plan", { summary: "Add, do not subtract.", files: planned });
    const read = async (path: string) => (await workbench.workspace.readFile(path))?.toString();
    return { agent, journal, use, useTogether, plan, read, tree, project, requests: server.requests };
  };
}
