import { blocked, failed, type Tool, type ToolAnswer, type ValidCall } from "../agent/tool.js";
import { refusalFor } from "../app/requests/refusal.js";
import type { Json } from "../domain/conversation.js";
import { oneLine } from "../domain/text.js";
import { MCP_LIMITS, type Visit } from "./desk.js";

export const mayCall = ({ caller }: Visit, { tier }: Tool): boolean => tier === 0 || caller.role === "operator";

/** Notes the call in the audit log before it is made, and again if it was refused or failed. */
export async function callTool(visit: Visit, tool: Tool, input: Json, signal: AbortSignal): Promise<ToolAnswer> {
  const { desk, caller } = visit;
  const { store, redactor } = desk.services;
  const valid = tool.validate(input);
  const brief = (text: string): string => oneLine(redactor.text(text), 300);
  const note = {
    by: caller.name,
    action: `mcp.${tool.spec.name}`,
    target: "target" in valid ? brief(valid.target) : "",
  };
  await store.audit.record({ ...note, detail: { tier: tool.tier, input: "input" in valid ? valid.input : input } });

  let answer: ToolAnswer;
  if (!mayCall(visit, tool)) answer = blocked(`${caller.name} is a viewer, and ${tool.spec.name} is for operators.`);
  else if ("problem" in valid) answer = failed(`Invalid arguments for ${tool.spec.name}.\n${valid.problem}`);
  else answer = await run(visit, valid, AbortSignal.any([signal, desk.stopping]));
  if (answer.result !== "success" && !desk.stopping.aborted) {
    await store.audit.record({ ...note, detail: { result: answer.result, failed: brief(answer.output) } });
  }
  return answer;
}

async function run({ desk, caller }: Visit, call: ValidCall, signal: AbortSignal): Promise<ToolAnswer> {
  const underWay = (): number => desk.busy.get(caller.name) ?? 0;
  if (underWay() >= MCP_LIMITS.callsPerCaller) return blocked(`You have ${underWay()} calls under way. Wait for one.`);
  desk.busy.set(caller.name, underWay() + 1);
  try {
    const outcome = await call.run(signal);
    return "completion" in outcome ? failed("Nothing is published from here.") : outcome;
  } catch (error) {
    if (signal.aborted) return failed(desk.stopping.aborted ? "The server is stopping." : "Cancelled.");
    const { kind, message, cure } = refusalFor(error);
    if (kind === "internal") desk.log(error instanceof Error ? (error.stack ?? error.message) : String(error));
    return (kind === "forbidden" ? blocked : failed)(cure ? `${message}\n${cure}` : message);
  } finally {
    desk.busy.set(caller.name, underWay() - 1);
  }
}
