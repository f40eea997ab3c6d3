import type { AgentOptions } from "../agent/agent-types.js";
import { createFixTools } from "../agent/fix-tools.js";
import type { Tool } from "../agent/tool.js";
import type { ToolDependencies } from "../agent/tools/tool-context.js";
import type { Settings } from "../config/settings.js";
import { toolchainCommandsOf } from "../policy/commands/ecosystems.js";
import { createFolderCommandPolicy } from "../policy/commands/folder-commands.js";
import type { BlobStore } from "../ports/store.js";
import type { HeldRun } from "../ports/workflow.js";
import { checkpointEvents } from "./checkpoints.js";
import { DependencyGate } from "./dependency-gate.js";
import { createGate } from "./gate.js";

/** The tools with the policy that stands before them, whoever calls: the agent, or an MCP client. */
export type Toolkit = Pick<AgentOptions, "tools" | "gate" | "checkpoint">;

interface Parts extends Pick<ToolDependencies, "repository" | "workbench" | "codebase"> {
  readonly held: HeldRun;
  readonly blobs: BlobStore;
  readonly base: Pick<ToolDependencies, "baseCommit" | "project"> & { readonly settings: Settings };
  readonly outsideTools: readonly Tool[];
}

export function createToolkit({ held, blobs, repository, base, workbench, codebase, outsideTools }: Parts): Toolkit {
  const { baseCommit, project, settings } = base;
  const { budget, policy } = settings;
  const dependencies = new DependencyGate({ held, blobs, repository, base, workbench });
  return {
    tools: [
      ...createFixTools({ journal: held, budget, repository, baseCommit, project, workbench, codebase }),
      ...outsideTools,
    ],
    gate: createGate({
      held,
      policy,
      commands: createFolderCommandPolicy(policy, toolchainCommandsOf(project)),
      actingOutside: outsideTools.filter(({ tier }) => tier === 2).map(({ spec }) => spec.name),
      admitDependencies: (signal) => dependencies.admit(signal),
    }),
    checkpoint: async () => checkpointEvents(held.entries, await (await workbench()).workspace.changes(), blobs),
  };
}
