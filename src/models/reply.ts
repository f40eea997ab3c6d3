import { randomUUID } from "node:crypto";
import type { LanguageModelV3FinishReason, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import type { Json, Message, Usage } from "../domain/conversation.js";
import { tokensFor } from "./prompt.js";
import { isJsonObject, type TurnPart, wellFormed } from "./turn.js";
import { usageAtFinish, usageInEvent } from "./usage.js";

type Prose = Omit<Extract<TurnPart, { type: "text" }>, "type"> & { type: "text" | "reasoning" };
type ProseEvent = Extract<LanguageModelV3StreamPart, { type: `${"text" | "reasoning"}-${"start" | "delta" | "end"}` }>;

/** Gathers a streamed reply, and what is known of its usage however the stream ends. */
export class Reply {
  readonly parts: TurnPart[] = [];
  finish: LanguageModelV3FinishReason | undefined;
  error: unknown;
  fromOllama = false;
  characters = 0;
  hasBegun = false;
  private readonly prose = new Map<string, Prose>();
  private reported: Partial<Usage> = {};

  constructor(private readonly history: readonly Message[]) {}

  add(event: LanguageModelV3StreamPart): void {
    if ("delta" in event) this.characters += event.delta.length;
    if (event.type === "raw") this.readRaw(event.rawValue);
    else if (event.type === "error") this.error ??= event.error;
    else if (event.type === "tool-call") this.addCall(event);
    else if (event.type === "finish") {
      this.finish = event.finishReason;
      this.reported = { ...this.reported, ...usageAtFinish(event.usage) };
    } else if (/^(text|reasoning)-/.test(event.type)) this.addProse(event as ProseEvent);
  }

  /** The provider's figures, with estimates for those that it did not give. */
  usage(estimatedInputTokens: number): { usage: Usage; estimated: boolean } {
    const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = this.reported;
    return {
      usage: {
        inputTokens: Math.max(inputTokens || estimatedInputTokens, cacheReadTokens + cacheWriteTokens),
        outputTokens: outputTokens ?? tokensFor(this.characters),
        cacheReadTokens,
        cacheWriteTokens,
      },
      estimated: !inputTokens || outputTokens === undefined,
    };
  }

  private readRaw(event: unknown): void {
    this.hasBegun = true;
    if (!isJsonObject(event)) return;
    this.fromOllama ||= event.system_fingerprint === "fp_ollama";
    this.reported = { ...this.reported, ...usageInEvent(event) };
  }

  private addProse(event: ProseEvent): void {
    const type = event.type.startsWith("text") ? "text" : "reasoning";
    const key = `${type} ${event.id}`;
    const open = event.type.endsWith("start") ? undefined : this.prose.get(key);
    const part: Prose = open ?? { type, text: "" };
    if (!open) {
      this.prose.set(key, part);
      this.parts.push(part);
    }
    if ("delta" in event) part.text += event.delta;
    if (event.type.endsWith("end")) part.text = part.text.toWellFormed();
    Object.assign(part, attachment(event));
  }

  private addCall(event: Extract<LanguageModelV3StreamPart, { type: "tool-call" }>): void {
    // Some servers number their calls from zero in each reply.
    const toolCallId = this.isNewId(event.toolCallId) ? event.toolCallId : `call_${randomUUID().replaceAll("-", "")}`;
    const input = wellFormed(parseArguments(event.input));
    const toolName = event.toolName.toWellFormed();
    this.parts.push({ type: "tool-call", toolCallId, toolName, input, ...attachment(event) });
  }

  private isNewId(id: string): boolean {
    const inHistory = this.history.some((m) => m.role === "assistant" && m.calls.some((call) => call.id === id));
    return id !== "" && !inHistory && !this.parts.some((part) => part.type === "tool-call" && part.toolCallId === id);
  }
}

function attachment({ providerMetadata }: { providerMetadata?: object }): Pick<TurnPart, "providerOptions"> {
  return providerMetadata ? { providerOptions: JSON.parse(JSON.stringify(providerMetadata)) } : {};
}

function parseArguments(text: string): Json {
  try {
    return text.trim() ? JSON.parse(text) : {};
  } catch {
    return text;
  }
}
