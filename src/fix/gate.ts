import { z } from "zod";
import type { AgentOptions } from "../agent/agent-types.js";
import { isInTree, tidyPath } from "../agent/tools/paths.js";
import type { PolicySettings } from "../config/policy-settings.js";
import type { Plan } from "../domain/agent-events.js";
import type { ToolCall } from "../domain/conversation.js";
import { exposeInvisible } from "../domain/invisible.js";
import { entriesOf, lastEntry } from "../domain/journal.js";
import type { Concern } from "../domain/policy.js";
import { decisionOn, risk, settle, violation } from "../policy/changes/concerns.js";
import { plannedMigrationConcerns } from "../policy/changes/migrations.js";
import { sensitiveConcerns } from "../policy/changes/sensitive.js";
import type { FolderCommandPolicy } from "../policy/commands/folder-commands.js";
import { createPathPolicy } from "../policy/paths.js";
import type { HeldRun } from "../ports/workflow.js";
import { acceptedRisks } from "./approvals.js";

interface Parts {
  readonly held: Pick<HeldRun, "run" | "entries" | "append">;
  readonly policy: PolicySettings;
  readonly commands: FolderCommandPolicy;
  /** The names of the tools of tier 2. */
  readonly actingOutside?: readonly string[];
  /** Lets installs use the changed manifests, or gives the risks that stand in the way. */
  admitDependencies(signal: AbortSignal): Promise<readonly Concern[]>;
}

/** The tools that may start an install. */
const INSTALLING = ["plan", "run", "run_tests", "finish"];

const commandInput = z.object({ command: z.string() });
const editInput = z.object({ path: z.string() });
const planInput = z.object({ summary: z.string(), files: z.array(z.string()) });

/** Stops early what the review of the final diff would stop anyway, and judges what no diff shows: commands. */
export function createGate({ held, policy, commands, actingOutside, admitDependencies }: Parts): AgentOptions["gate"] {
  const paths = createPathPolicy({ policy, ticket: held.run.ticket });
  const inTree = (given: readonly string[]): string[] => [...new Set(given.map(tidyPath))].filter(isInTree);

  function pathConcerns(files: readonly string[]): Concern[] {
    return files.flatMap((path) => {
      const { decision, reason } = paths.judge(path);
      return decision === "deny" ? violation("path", reason, path) : [];
    });
  }

  function commandConcerns(call: ToolCall): Concern[] {
    const { command } = commandInput.parse(call.input);
    const planned = entriesOf(held.entries, "plan_set").flatMap(({ plan }) => plan.files);
    const changed = lastEntry(held.entries, "checkpoint_saved")?.changes.map(({ path }) => path) ?? [];
    const { decision, reason } = commands.judge(command, [...planned, ...changed]);
    if (decision === "allow") return [];
    if (decision === "deny") return [violation("command", reason)];
    return [risk("command", [call.id, call.name, command], `${reason} The whole command:\n${command}`)];
  }

  function planConcerns(plan: Plan): Concern[] {
    const { summary, files } = plan;
    const whole = risk("plan", [summary, files], `The plan changes ${files.join(", ")}: ${summary}`);
    return [
      ...pathConcerns(files),
      ...sensitiveConcerns(files, policy),
      ...plannedMigrationConcerns(plan),
      ...(policy.approveEveryPlan ? [whole] : []),
    ];
  }

  /** An approval is used up by one call, even if the model sends the very same one again. */
  function outsideConcern({ id, name, input }: ToolCall): Concern {
    const earlier = entriesOf(held.entries, "tool_started").filter((started) => started.name === name).length;
    const message = `${name} acts outside the sandbox. Its arguments: ${exposeInvisible(JSON.stringify(input))}`;
    return risk("tool", [id, name, input, earlier], message);
  }

  function concernsOf(call: ToolCall): Concern[] {
    if (actingOutside?.includes(call.name)) return [outsideConcern(call)];
    if (call.name === "run") return commandConcerns(call);
    if (call.name === "edit_file" || call.name === "write_file") {
      return pathConcerns(inTree([editInput.parse(call.input).path]));
    }
    if (call.name !== "plan") return [];
    const { summary, files } = planInput.parse(call.input);
    return planConcerns({ summary, files: inTree(files) });
  }

  return async (call, signal) => {
    const own = settle(concernsOf(call), acceptedRisks(held.entries));
    const installs = decisionOn(own) !== "deny" && INSTALLING.includes(call.name);
    const concerns = [...own, ...(installs ? await admitDependencies(signal) : [])];
    const decision = decisionOn(concerns);
    if (concerns.length > 0) await held.append([{ type: "policy_decided", about: call.name, decision, concerns }]);
    const deciding = concerns.filter((concern) => concern.decision === decision);
    return { decision, reason: deciding.map(({ message }) => message).join("\n") };
  };
}
