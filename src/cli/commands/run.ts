import { orderFor } from "../../app/runs/order.js";
import { findOrCreateFix, NoModelError } from "../../app/runs/start-fix.js";
import { retryRun } from "../../app/runs/steer-run.js";
import { createExampleRepository, EXAMPLE_TICKET, REPLAY_MODEL } from "../../app/setup/example.js";
import { resolveSettings } from "../../config/settings-files.js";
import type { Ticket } from "../../domain/ticket.js";
import { type DriveOptions, followRun } from "../follow-run.js";
import { type Invocation, invoke } from "../invocation.js";
import { downloadModel, offerLocalModel } from "../local-model.js";
import { introduce } from "../run-output.js";
import { styleFor } from "../terminal.js";
import { readTicket, type TicketOptions } from "../ticket-argument.js";

export interface RunOptions extends DriveOptions, TicketOptions {
  readonly draft?: boolean;
  readonly repo?: string;
  readonly base?: string;
  readonly includeUncommitted?: boolean;
  readonly again?: boolean;
}

const REPLAY_NOTICE =
  "This is a REPLAY: no model is called, and the agent's turns come from a recorded conversation.\n" +
  "The sandbox, the tests and the proof are real. Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or pass --model, to use a model.";

export async function runTicket(argument: string | undefined, options: RunOptions): Promise<void> {
  const ticket = await readTicket(argument, options);
  await invoke(options, (invocation) => fix(invocation, ticket, options));
}

export async function runDemo(options: DriveOptions): Promise<void> {
  const ticket = await readTicket(EXAMPLE_TICKET, {});
  await invoke(options, async (invocation) => {
    const { home, host, operator, defaultModel } = invocation.services;
    const hasModel = options.model ?? resolveSettings({ operator }).models.strong[0] ?? (await defaultModel());
    const notice = hasModel ? "" : `${styleFor(process.stderr).yellow(REPLAY_NOTICE)}\n\n`;
    process.stderr.write(notice);
    const repo = await createExampleRepository(home, host);
    await fix(invocation, ticket, { ...options, repo, model: hasModel ? options.model : REPLAY_MODEL });
    if (notice) process.stderr.write("\nThat was a replay of a recorded conversation, not a model at work.\n");
  });
}

async function fix(invocation: Invocation, ticket: Ticket | string, options: RunOptions): Promise<void> {
  const { services, user } = invocation;
  const { repo, base, model, budget, includeUncommitted, draft, again = false } = options;
  const wishes = { repo, base, model, budgetUsd: budget, includeUncommitted, draft, requestedBy: user };
  const order = await orderFor(services, { ...wishes, ticket, again });
  // A run keeps its model, so one whose download failed would hold the ticket even after a key is set.
  const startWith = (model: string | undefined) =>
    findOrCreateFix(services, {
      ...order,
      request: { ...order.request, model },
      beforeCreating: () => downloadModel(invocation, model),
    });
  const { run, created } = await startWith(model).catch(async (error: unknown) => {
    if (!(error instanceof NoModelError)) throw error;
    return startWith(await offerLocalModel(services, error));
  });
  if (!created && (!run.finalStatus || run.finalStatus === "blocked"))
    await downloadModel(invocation, model ?? run.request.model);
  introduce(run, created);
  if (run.finalStatus === "blocked") await retryRun(services, run, user);
  await followRun(invocation, run, options);
}
