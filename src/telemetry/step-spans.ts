import type { EntryOf, JournalEntry } from "../domain/journal.js";
import { clipped, messageOf, type Span, usageOf } from "./span.js";

/** The conventions' names, where they differ from a model id's. */
const PROVIDERS: Readonly<Record<string, string>> = {
  bedrock: "aws.bedrock",
  vertex: "gcp.vertex_ai",
  azure: "azure.ai.openai",
};

type Step = Pick<Span, "name" | "isClient" | "attributes" | "error">;

/** What a step's span needs besides its last entry. */
interface Surroundings {
  readonly next?: JournalEntry;
  readonly inputs: ReadonlyMap<string, unknown>;
  readonly content: boolean;
}

export function stepEndedBy(entry: JournalEntry, around: Surroundings): Step | undefined {
  switch (entry.type) {
    case "model_charged":
      return chat(entry, around);
    case "tool_finished":
      return toolCall(entry, around);
    case "proof_recorded":
      return { name: "proof", attributes: { "pullwright.proof.verdict": entry.proof.verdict } };
    default:
      return undefined;
  }
}

/** One for each attempt that was billed, so that the spans' tokens add up to the run's. */
function chat({ charge }: EntryOf<"model_charged">, { next, content }: Surroundings): Step {
  const [provider = "", ...rest] = charge.model.split("/");
  const model = rest.join("/") || provider;
  const reply = next?.type === "model_replied" ? next.message : undefined;
  const calls = reply?.calls.map(({ id, name }) => ({ type: "tool_call", id, name }));
  return {
    name: `chat ${model}`,
    isClient: true,
    error: next?.type === "model_failed" ? next.failure : undefined,
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": PROVIDERS[provider] ?? provider,
      "gen_ai.request.model": model,
      ...usageOf([charge], "gen_ai"),
      "pullwright.call.cost_usd": charge.costUsd,
      "pullwright.call.estimated": charge.estimated,
      "gen_ai.output.messages": content && reply ? messageOf("assistant", reply.text, calls) : undefined,
    },
  };
}

function toolCall({ name, callId, activity, output }: EntryOf<"tool_finished">, around: Surroundings): Step {
  return {
    name: `execute_tool ${name}`,
    error: activity.result === "failed" || activity.result === "blocked" ? activity.result : undefined,
    attributes: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": name,
      "gen_ai.tool.call.id": callId,
      "pullwright.tool.result": activity.result,
      ...(around.content && {
        "gen_ai.tool.call.arguments": clipped(JSON.stringify(around.inputs.get(callId) ?? {})),
        "gen_ai.tool.call.result": clipped(output),
      }),
    },
  };
}
