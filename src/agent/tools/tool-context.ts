import type { Codebase } from "../../codebase/codebase.js";
import { InstructionFiles } from "../../codebase/instructions.js";
import type { Budget } from "../../config/budget-settings.js";
import type { Plan } from "../../domain/agent-events.js";
import { currentAttempt } from "../../domain/attempts.js";
import { keyOf } from "../../domain/digest.js";
import { explain, isErrorOfKind } from "../../domain/errors.js";
import { lastEntry } from "../../domain/journal.js";
import { lazy } from "../../domain/lazy.js";
import { clipMiddle } from "../../domain/text.js";
import type { Repository } from "../../ports/git.js";
import type { Journal } from "../../ports/journal.js";
import type { Project, Workbench } from "../../toolchains/project.js";
import type { Module } from "../../toolchains/toolchain.js";
import type { Workspace } from "../../workspace/workspace.js";
import type { ToolAnswer } from "../tool.js";
import { isInTree } from "./paths.js";

export interface ToolDependencies {
  readonly journal: Pick<Journal, "entries">;
  readonly budget: Budget;
  readonly repository: Repository;
  readonly baseCommit: string;
  readonly project: Project;
  workbench(): Promise<Workbench>;
  /** The index of `baseCommit`. */
  codebase(): Promise<Codebase>;
}

/** What the tools share. It holds caches only: whatever must outlast a restart is in the journal. */
export class ToolContext {
  readonly base = lazy(() => this.dependencies.repository.tree(this.dependencies.baseCommit));
  #instructions: InstructionFiles | undefined;
  #edited: { readonly key: string; readonly codebase: Codebase } | undefined;
  #manifests = keyOf([]);
  /** A failed install is slow, so it is not tried again until a manifest changes. */
  readonly #failedInstalls = new Set<Module>();

  constructor(readonly dependencies: ToolDependencies) {}

  /** With the files that a campaign's codemod changed, which the agent need not name. */
  get plan(): Plan | undefined {
    const { entries } = this.dependencies.journal;
    const plan = lastEntry(currentAttempt(entries), "plan_set")?.plan;
    const given = lastEntry(entries, "codemod_ran")?.paths;
    return plan && given ? { ...plan, files: [...new Set([...plan.files, ...given])] } : plan;
  }

  /** As of the last checkpoint, which costs no look at the workspace. */
  get savedChanges() {
    return lastEntry(this.dependencies.journal.entries, "checkpoint_saved")?.changes ?? [];
  }

  async workspace(): Promise<Workspace> {
    return (await this.dependencies.workbench()).workspace;
  }

  /** The index with the run's edits. */
  async codebase(): Promise<Codebase> {
    const base = await this.dependencies.codebase();
    if (this.savedChanges.length === 0) return base;
    const key = keyOf(this.savedChanges);
    if (this.#edited?.key !== key) {
      this.#edited = { key, codebase: base.withChanges(await (await this.workspace()).changes()) };
    }
    return this.#edited.codebase;
  }

  async changedPaths(): Promise<readonly string[]> {
    return (await this.workspace()).changedPaths();
  }

  modulesOf(paths: readonly string[]): Module[] {
    return [...new Set(paths.flatMap((path) => this.dependencies.project.moduleOf(path) ?? []))];
  }

  /** Whether the agent has begun on the fix itself. Before that, a failing test is what it is after. */
  changesSource(paths: readonly string[]): boolean {
    return paths.some((path) => !["test", "fixture"].includes(this.dependencies.project.roleOf(path)));
  }

  /** Makes the modules' dependencies available, and returns what the agent should know of any that failed. */
  async prepare(modules: readonly Module[], signal: AbortSignal): Promise<string[]> {
    const { project } = this.dependencies;
    const workbench = await this.dependencies.workbench();
    const manifests = keyOf(this.savedChanges.filter(({ path }) => project.roleOf(path) === "manifest"));
    if (manifests !== this.#manifests) this.#failedInstalls.clear();
    this.#manifests = manifests;
    const problems: string[] = [];
    for (const module of modules.filter((candidate) => !this.#failedInstalls.has(candidate))) {
      try {
        const setup = await workbench.prepare(module, { signal });
        if (setup) problems.push(`The set-up \`${setup.command}\` failed:\n${clipMiddle(setup.output, 1500)}`);
      } catch (error) {
        if (!isErrorOfKind(error, "environment")) throw error;
        this.#failedInstalls.add(module);
        problems.push(`The dependencies of ${module.folder}/ are missing:\n${clipMiddle(explain(error), 1500)}`);
      }
    }
    return problems;
  }

  /** Adds the instruction files above `path` that this segment of the conversation has not seen. */
  async withInstructions(path: string, answer: ToolAnswer): Promise<ToolAnswer> {
    if (!isInTree(path)) return answer;
    this.#instructions ??= new InstructionFiles(await this.base());
    const unseen = (await this.#instructions.above(path)).filter((file) => !this.#hasSeen(file.path));
    if (unseen.length === 0) return answer;
    return {
      ...answer,
      output: [answer.output, ...unseen.map(({ text }) => text)].join("\n\n"),
      events: [{ type: "instructions_loaded", paths: unseen.map((file) => file.path) }],
    };
  }

  #hasSeen(path: string): boolean {
    const latest = this.dependencies.journal.entries.findLast(
      (entry) =>
        entry.type === "segment_started" || (entry.type === "instructions_loaded" && entry.paths.includes(path)),
    );
    return latest?.type === "instructions_loaded";
  }
}
