import { z } from "zod";
import type { Activity, AgentStop, Completion } from "../domain/agent-events.js";
import type { Json, ToolSpec } from "../domain/conversation.js";
import type { JournalEvent } from "../domain/journal.js";

export interface ToolAnswer {
  readonly output: string;
  readonly result: Activity["result"];
  /** What went wrong, by which the same error is known again. Absent where failing is no setback. */
  readonly error?: string;
  /** Stored together with the answer. */
  readonly events?: readonly JournalEvent[];
  readonly stop?: AgentStop;
}

/** A completion leaves the call open, for the harness to answer. */
export type ToolOutcome = ToolAnswer | { readonly completion: Completion };

interface ToolTraits {
  /** 0 reads; 1 changes the sandbox; 2 has effects outside it. */
  readonly tier: 0 | 1 | 2;
  readonly kind: Activity["kind"];
  /** Harmless to run twice, so it is recorded only with its outcome, and a crash simply repeats it. */
  readonly repeatable?: boolean;
  /** Judges the edits sent before it in the same reply, so it would mislead if one of them was not made. */
  readonly judgesEdits?: boolean;
}

export interface ValidCall {
  readonly input: Json;
  /** What the call acts on, for people. */
  readonly target: string;
  run(signal: AbortSignal): Promise<ToolOutcome>;
}

export interface Tool extends ToolTraits {
  readonly spec: ToolSpec;
  validate(input: Json): ValidCall | { readonly problem: string };
}

interface ToolDefinition<Input> extends ToolTraits {
  readonly name: string;
  readonly description: string;
  readonly schema: z.ZodType<Input>;
  target(input: Input): string;
  run(input: Input, signal: AbortSignal): Promise<ToolOutcome>;
}

export function defineTool<Input extends Json>(definition: ToolDefinition<Input>): Tool {
  const { name, description, schema, target, run, ...traits } = definition;
  return {
    ...traits,
    spec: { name, description, inputSchema: plainSchema(schema) },
    validate(raw) {
      if (typeof raw !== "object" || Array.isArray(raw)) return { problem: "The arguments must be one JSON object." };
      // Some models send null for a parameter that they mean to leave out.
      const parsed = schema.safeParse(Object.fromEntries(Object.entries(raw ?? {}).filter(([, v]) => v !== null)));
      if (!parsed.success) {
        return { problem: parsed.error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("\n") };
      }
      return { input: parsed.data, target: target(parsed.data), run: (signal) => run(parsed.data, signal) };
    },
  };
}

/** Leaves out the keywords that cost tokens and that some providers reject. Validation still applies them. */
function plainSchema(schema: z.ZodType): Json {
  const { $schema: _, ...plain } = z.toJSONSchema(schema, {
    io: "input",
    override({ jsonSchema }) {
      for (const keyword of ["minimum", "maximum", "exclusiveMinimum", "minLength", "maxLength"]) {
        delete jsonSchema[keyword];
      }
    },
  });
  return plain as Json;
}

export const succeeded = (output: string): ToolAnswer => ({ output, result: "success" });
export const failed = (output: string, error = output): ToolAnswer => ({ output, result: "failed", error });
export const blocked = (output: string, error = output): ToolAnswer => ({ output, result: "blocked", error });
