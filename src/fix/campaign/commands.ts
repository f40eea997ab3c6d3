import { plainOutput } from "../../agent/tools/spill.js";
import type { CampaignEvent, CampaignTask } from "../../domain/campaign.js";
import type { FileChange } from "../../domain/change.js";
import type { CommandResult } from "../../domain/command.js";
import { clipMiddle } from "../../domain/text.js";
import { type Bench, inFreshSandbox } from "../../policy/changes/fresh-sandbox.js";
import { summariseCommand } from "../../proof/diagnostics.js";
import type { Workspace } from "../../workspace/workspace.js";
import { strictScript } from "./strict-script.js";

const OUTPUT_LENGTH = 3000;
/** What a shell exits with for its own errors, and when it cannot find or start a program. */
const BROKEN = [2, 126, 127];

type EventOf<Type> = Extract<CampaignEvent, { type: Type }>;

function outcomeOf(result: CommandResult): { passed: boolean; output: string } {
  const passed = result.exitCode === 0 && !result.stoppedBy;
  const output = clipMiddle(plainOutput(result.output).trim(), OUTPUT_LENGTH);
  return { passed, output: passed ? output : `It ${summariseCommand(result)}.\n${output}`.trim() };
}

/** Installs nothing, so that a repository which needs no change costs little. */
export async function runCheck(
  { project, changes, signal }: Bench,
  command: string,
  tree: string,
): Promise<{ event: EventOf<"check_ran">; isBroken: boolean }> {
  const workbench = await project.openWorkbench(changes);
  try {
    const result = await workbench.run({ script: strictScript(command), signal });
    signal?.throwIfAborted();
    const isBroken = BROKEN.includes(result.exitCode) || result.stoppedBy !== undefined;
    return { event: { type: "check_ran", command, tree, ...outcomeOf(result) }, isBroken };
  } finally {
    await workbench.dispose();
  }
}

/** Either offline with the repository's dependencies, or with its package manager and a way to its registries. */
export function runCodemod(
  bench: Bench,
  { command, registries }: NonNullable<CampaignTask["codemod"]>,
): Promise<{ event: EventOf<"codemod_ran">; changes: readonly FileChange[] }> {
  const { project, signal } = bench;
  const script = strictScript(command);
  async function collect(result: CommandResult, workspace: Workspace) {
    signal?.throwIfAborted();
    const changes = await workspace.changes();
    const paths = changes.map(({ path }) => path);
    return { event: { type: "codemod_ran", ...outcomeOf(result), paths } as const, changes };
  }
  const module = registries ? (project.moduleOf(".") ?? project.modules[0]) : undefined;
  if (!module)
    return inFreshSandbox(bench, [], async ({ run, workspace }) => collect(await run({ script, signal }), workspace));
  return project.withRegistries({ module, changes: [], keepsTree: true, signal }, async ({ run, workspace }) =>
    collect(await run(script, { mayFail: true }), workspace),
  );
}
