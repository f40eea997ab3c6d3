import type { AgentContext, SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { Turns } from "../domain/turns.js";
import type { Redactor } from "../policy/redaction.js";

export interface Question {
  readonly call: ToolCallUpdate & { readonly title: string };
  readonly yes: string;
  readonly no: string;
}

/** Editors render Markdown, and a model's text must not make them fetch an image or run a tag. */
const withoutEmbeds = (markdown: string): string =>
  markdown.replace(/!(?=\[)|<(?=(?:img|picture|video|svg|iframe|script|link|style|object|embed)\b)/gi, "$&\u200B");

/** One session's way to the editor. Everything is redacted, and arrives in the order in which it was given. */
export class Editor {
  readonly #turns = new Turns();

  constructor(
    private readonly client: AgentContext,
    private readonly sessionId: string,
    private readonly redactor: Redactor,
  ) {}

  /** An update that cannot be made or sent is no reason to stop a run. */
  update(update: SessionUpdate | (() => Promise<SessionUpdate>)): void {
    const send = async (): Promise<void> => {
      const made = typeof update === "function" ? await update() : update;
      await this.client.notify("session/update", { sessionId: this.sessionId, update: this.redactor.deep(made) });
    };
    this.#turns.take(send).catch(() => {});
  }

  say(markdown: string): void {
    const text = `${withoutEmbeds(markdown)}\n\n`;
    this.update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  }

  sent(): Promise<void> {
    return this.#turns.take(() => {});
  }

  /** Only the person's yes to this one question is a yes: there is no "always". */
  async ask({ call, yes, no }: Question, signal: AbortSignal): Promise<"yes" | "no" | "cancelled"> {
    if (signal.aborted) return "cancelled";
    this.update({
      ...call,
      sessionUpdate: "tool_call",
      kind: call.kind ?? "other",
      status: "pending",
    } as SessionUpdate);
    await this.sent();
    const asked = this.client.request("session/request_permission", {
      sessionId: this.sessionId,
      toolCall: this.redactor.deep(call),
      options: [
        { optionId: "yes", name: yes, kind: "allow_once" },
        { optionId: "no", name: no, kind: "reject_once" },
      ],
    });
    // An editor must answer an open request when it cancels, but the turn does not rely on that.
    const answer = await new Promise<Awaited<typeof asked> | undefined>((resolve, reject) => {
      signal.addEventListener("abort", () => resolve(undefined));
      asked.then(resolve, reject);
      if (signal.aborted) resolve(undefined);
    });
    const chosen = answer?.outcome.outcome === "selected" && !signal.aborted ? answer.outcome.optionId : undefined;
    const status = chosen === "yes" ? "completed" : "failed";
    this.update({ sessionUpdate: "tool_call_update", toolCallId: call.toolCallId, status });
    if (chosen === undefined) return "cancelled";
    return chosen === "yes" ? "yes" : "no";
  }
}
