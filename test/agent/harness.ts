import { z } from "zod";
import { type Agent, type AgentStep, createAgent } from "../../src/agent/agent.js";
import type { AgentOptions } from "../../src/agent/agent-types.js";
import { defineTool, failed, succeeded, type Tool } from "../../src/agent/tool.js";
import { handBackTool } from "../../src/agent/tools/plan-tools.js";
import { budgetSettings } from "../../src/config/budget-settings.js";
import type { JournalEntry, JournalEvent } from "../../src/domain/journal.js";
import type { Journal } from "../../src/ports/journal.js";
import { closedAfterTest, gatewayFor, SONNET } from "../models/harness.js";
import { type AnthropicRequest, startFakeAnthropic } from "../support/fake-anthropic.js";
import type { Script } from "../support/fake-model-server.js";

export const NEVER_ABORTED = new AbortController().signal;

export const call = (name: string, input: unknown = {}) => ({ name, input });
export const calls = (...list: ReturnType<typeof call>[]) => ({ calls: list });
export const FINISH = call("finish", { title: "Fix it", summary: "Done." });

export class Crash extends Error {}

/** Keeps what a store would keep: JSON. */
export class MemoryJournal implements Journal {
  readonly entries: JournalEntry[] = [];
  /** Runs before each append, and can throw in its place. */
  beforeAppend: (events: readonly JournalEvent[]) => void = () => {};

  async append(events: readonly JournalEvent[]): Promise<void> {
    this.beforeAppend(events);
    for (const event of events) {
      this.entries.push({ ...JSON.parse(JSON.stringify(event)), seq: this.entries.length + 1, at: Date.now() });
    }
  }
}

export async function runUntilPause(agent: Agent): Promise<AgentStep> {
  for (;;) {
    const step = await agent.step(NEVER_ABORTED);
    if (step.kind !== "continue") return step;
  }
}

/** `say` answers with its text, `fail` fails with it, and `wait` lasts until it is aborted. */
function plainTools(ran: string[]): Tool[] {
  const shared = { description: "For tests.", tier: 1, kind: "command" } as const;
  const withText = { ...shared, schema: z.object({ text: z.string() }), target: ({ text }: { text: string }) => text };
  const noted = (text: string) => ran[ran.push(text) - 1] ?? "";
  return [
    defineTool({ ...withText, name: "say", run: async ({ text }) => succeeded(noted(text)) }),
    defineTool({ ...withText, name: "fail", run: async ({ text }) => failed(noted(text)) }),
    defineTool({
      ...withText,
      name: "wait",
      run: (_, signal) => new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason))),
    }),
    defineTool({
      ...shared,
      name: "finish",
      repeatable: true,
      schema: z.object({ title: z.string(), summary: z.string() }),
      target: ({ title }) => title,
      run: async (input) => ({ completion: { ...input, risks: [] } }),
    }),
    handBackTool(),
  ];
}

interface LoopSetup extends Partial<Omit<AgentOptions, "budget" | "journal">> {
  readonly budget?: z.input<typeof budgetSettings>;
  readonly journal?: MemoryJournal;
  /** The window as described to the gateway, and as the server enforces it. */
  readonly contextTokens?: number;
  readonly realContextTokens?: number;
}

/** The real loop and gateway against a fake provider, at $10 for a million tokens in and $50 out. */
export async function loop(script: Script<AnthropicRequest>, setup: LoopSetup = {}) {
  const { budget = {}, contextTokens = 200_000, realContextTokens = contextTokens, ...rest } = setup;
  const server = await closedAfterTest(startFakeAnthropic(script, { contextTokens: realContextTokens }));
  const override = {
    usdPerMillionTokens: { input: 10, output: 50, cacheWrite: 10 },
    contextTokens,
    maxOutputTokens: 64_000,
  };
  const ran: string[] = [];
  const options = {
    journal: new MemoryJournal(),
    models: await gatewayFor(server.variables, { overrides: { [SONNET]: override } }),
    budget: budgetSettings.parse(budget),
    tools: plainTools(ran),
    system: "You fix bugs.",
    opening: async () => ({ text: "The ticket.", instructionsLoaded: [] }),
    gate: async () => ({ decision: "allow" as const, reason: "" }),
    checkpoint: async () => [],
    ...rest,
  };
  const restart = (changes: Partial<AgentOptions> = {}) => createAgent({ ...options, ...changes });
  return { agent: restart(), restart, journal: options.journal, requests: server.requests, ran };
}
