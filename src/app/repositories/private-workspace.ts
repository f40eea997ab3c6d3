import { blocked, failed, type ToolAnswer } from "../../agent/tool.js";
import type { Json } from "../../domain/conversation.js";
import { PullwrightError } from "../../domain/errors.js";
import { lastEntry } from "../../domain/journal.js";
import { pinnedBase } from "../../domain/pinned-base.js";
import type { Concern } from "../../domain/policy.js";
import type { Proof } from "../../domain/proof.js";
import type { RunRequest, WorkspaceRecord } from "../../domain/run.js";
import { commitChange } from "../../fix/commit.js";
import { createFixContext, type FixContext } from "../../fix/context.js";
import { pinBase } from "../../fix/stages/admit.js";
import { decisionOn } from "../../policy/changes/concerns.js";
import { inspectChange } from "../../policy/changes/inspect.js";
import { fixParts } from "../runs/drive-fix.js";
import { unrecordedRun } from "../runs/unrecorded-run.js";
import type { Services } from "../services.js";
import type { Watching } from "../verify.js";

type Waiting = Pick<Watching, "signal" | "onProgress">;

/** The agent's tools, sandbox and policy, lent to another program. Nothing in it is published. One call at a time. */
export interface PrivateWorkspace extends Omit<WorkspaceRecord, "id"> {
  call(name: string, input: Json, waiting: Waiting): Promise<ToolAnswer>;
  /** Without a proof, the change was not run, because of `concerns`. */
  verify(waiting: Waiting): Promise<{ readonly concerns: readonly Concern[]; readonly proof?: Proof }>;
  close(): Promise<void>;
}

const NOBODY_TO_ASK =
  "That needs a person's approval, which cannot be given here. A run can wait for one: use start_run.";

export async function openPrivateWorkspace(
  services: Services,
  id: string,
  request: RunRequest,
): Promise<PrivateWorkspace> {
  let tell: Waiting["onProgress"] = () => {};
  const { held, blobs } = unrecordedRun(id, request, (text) => tell(text));
  const context = createFixContext({ ...fixParts(services, {}), blobs }, held);
  try {
    await held.append(await pinBase(context));
  } catch (error) {
    await context.close();
    throw error;
  }
  const { baseRef, baseCommit } = pinnedBase(held.entries);
  return {
    baseRef,
    baseCommit,
    async call(name, input, { signal, onProgress }) {
      tell = onProgress;
      const answer = await callTool(context, name, input, signal);
      const seen = held.entries.length;
      await context.recordNotices();
      const warnings = held.entries.slice(seen).flatMap((entry) => ("text" in entry ? `Warning: ${entry.text}` : []));
      return { ...answer, output: [answer.output, ...warnings].join("\n\n") };
    },
    verify(waiting) {
      tell = waiting.onProgress;
      return verifyChange(context, waiting);
    },
    close: context.close,
  };
}

async function callTool(context: FixContext, name: string, input: Json, signal: AbortSignal): Promise<ToolAnswer> {
  const { held } = context;
  const { tools, gate, checkpoint } = await context.toolkit();
  const tool = tools.find(({ spec }) => spec.name === name);
  const valid = tool?.validate(input) ?? { problem: `There is no tool ${name}.` };
  if ("problem" in valid) return failed(valid.problem);
  const { decision, reason } = await gate({ id: name, name, input: valid.input }, signal);
  if (decision === "deny") return blocked(`Blocked by policy: ${reason}`);
  if (decision === "ask") return blocked(`Not run. ${reason}\n${NOBODY_TO_ASK}`);
  try {
    const outcome = await valid.run(signal);
    if ("completion" in outcome) return failed("Nothing is published from here.");
    // What would end a run is refused here, and leaves no trace.
    if (outcome.stop) return blocked(`Not recorded. ${outcome.stop.reason}`);
    await held.append(outcome.events ?? []);
    return outcome;
  } finally {
    // A command that was cancelled may have changed files too.
    if (tool?.tier === 1) await held.append(await checkpoint());
  }
}

/** As in a run, nothing of a change is installed or proven while policy objects to it. */
async function verifyChange(context: FixContext, { signal, onProgress }: Waiting) {
  if (!lastEntry(context.held.entries, "checkpoint_saved")?.changes.length) {
    throw new PullwrightError("usage", "The workspace has no change to verify.", "Edit a file, or give base and head.");
  }
  const { baseCommit: base, settings, project, prover } = await context.base();
  const head = await commitChange(context, { title: "A workspace's change", summary: "" });
  const repository = await context.repository();
  const concerns = await inspectChange({ repository, base, head, policy: settings.policy, project, signal });
  if (decisionOn(concerns) !== "allow") return { concerns };
  return { concerns, proof: await prover.prove({ head, signal, onProgress }) };
}
