import { z } from "zod";
import { originOf } from "../../app/repositories/origin.js";
import type { RunChange } from "../../app/runs/run-change.js";
import type { RunRecord } from "../../app/runs/run-record.js";
import { PullwrightError } from "../../domain/errors.js";
import type { Run } from "../../domain/run.js";
import { shellQuote } from "../../domain/text.js";
import type { RunOptions } from "../commands/run.js";
import type { DriveOptions } from "../follow-run.js";
import { type GlobalOptions, stopSignal } from "../invocation.js";
import { introduce, printChange, printOutcome, printRecord } from "../run-output.js";
import { watchRun } from "../run-progress.js";
import { print, printJson, styleFor } from "../terminal.js";
import { readTicket } from "../ticket-argument.js";
import { listView } from "../views/run.js";
import { type Client, createClient } from "./client.js";
import { followEvents } from "./events.js";

const PAGE = 100;

interface Taken {
  readonly run: RunRecord;
  readonly after: number;
}
interface Listed extends Pick<RunRecord, "runId" | "kind" | "status" | "finalStatus" | "costUsd" | "createdAt"> {
  readonly title: string;
  readonly record?: RunRecord;
}
type Page = { readonly runs: readonly Listed[]; readonly next: string | null };

const ofRun = z.object({ runId: z.string().regex(/^\w+$/) });
const taken = z.object({ run: ofRun, after: z.int() });
const page = z.object({ runs: z.array(ofRun), next: z.string().nullable() });

export async function connected(
  { server = "" }: GlobalOptions,
  command: (client: Client) => Promise<void>,
): Promise<void> {
  const signal = stopSignal();
  try {
    await command(createClient(server, process.env, signal));
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  }
}

/** A name of dots alone would be read as a step in the URL's path. */
function pathOf(id: string): string {
  if (/\w/.test(id)) return `/runs/${encodeURIComponent(id.toWellFormed())}`;
  throw new PullwrightError("usage", `There is no run "${id}".`, "`pullwright runs list` shows the ids.");
}

const recordOf = (client: Client, id: string): Promise<RunRecord> => client.ask(ofRun, "GET", pathOf(id));

async function follow(client: Client, { run, after }: Taken, options: GlobalOptions): Promise<void> {
  const observer = watchRun({ ...run, finalStatus: undefined, reason: undefined }, run.durationMs);
  try {
    await followEvents(client, run.runId, after, observer);
  } finally {
    observer.close();
    if (client.signal.aborted) process.stderr.write(`Run ${run.runId} goes on at the server, unless you cancel it.\n`);
  }
  printOutcome(await recordOf(client, run.runId), options);
}

export async function runTicket(argument: string | undefined, options: RunOptions): Promise<void> {
  if (options.includeUncommitted) {
    throw new PullwrightError("usage", "A server cannot see uncommitted work.", "Push it, and name it with --base.");
  }
  const ticket = await readTicket(argument, options);
  const { base, model, budget: budgetUsd, draft, again } = options;
  const named = options.repo ?? (typeof ticket === "string" ? undefined : ".");
  const order = { ticket, repo: named && (await originOf(named)), base, model, budgetUsd, draft, again };
  await connected(options, async (client) => {
    const answer = await client.ask<Taken & { created: boolean }>(taken, "POST", "/runs", order);
    const { runId: id, task, status, finalStatus } = answer.run;
    introduce({ id, ticket: task, status, finalStatus: finalStatus ?? undefined }, answer.created);
    await follow(client, answer, options);
  });
}

export function list(options: GlobalOptions & { readonly limit: number }): Promise<void> {
  return connected(options, async (client) => {
    const runs: Listed[] = [];
    for (let before: string | null = ""; before !== null && runs.length < options.limit; ) {
      const limit = String(Math.min(PAGE, options.limit - runs.length));
      const query = new URLSearchParams({ limit, records: String(Boolean(options.json)), ...(before && { before }) });
      const answer: Page = await client.ask(page, "GET", `/runs?${query}`);
      runs.push(...answer.runs);
      before = answer.next;
    }
    if (options.json) printJson(runs.map(({ record }) => record));
    else print(listView(runs.map(asRow), styleFor(process.stdout)));
  });
}

function asRow({ runId: id, kind, title, status, finalStatus, costUsd, createdAt }: Listed) {
  const standing: Pick<Run, "status" | "finalStatus"> = { status, finalStatus: finalStatus ?? undefined };
  return { id, kind, ticket: { title }, ...standing, costUsd, createdAt: Date.parse(createdAt) };
}

export function show(id: string, options: GlobalOptions): Promise<void> {
  return connected(options, async (client) => printRecord(await recordOf(client, id), options));
}

export function diff(id: string, options: GlobalOptions): Promise<void> {
  return connected(options, async (client) => {
    const { runId, ...change } = await client.ask<RunChange & { runId: string }>(ofRun, "GET", `${pathOf(id)}/diff`);
    printChange(runId, change, options);
  });
}

export function apply(id: string, options: GlobalOptions): Promise<void> {
  return connected(options, async (client) => {
    const { runId } = await recordOf(client, id);
    const cure = `At the top of a checkout: pullwright runs diff ${runId} --server ${shellQuote(options.server ?? "")} | git apply`;
    throw new PullwrightError("usage", "A server cannot reach your working tree.", cure);
  });
}

function steer(id: string, verb: string, options: DriveOptions, body?: unknown): Promise<void> {
  return connected(options, async (client) => {
    if (options.model !== undefined) {
      const cure = "Leave out --model, or give it to `pullwright run --again`.";
      throw new PullwrightError("usage", "On a server, a run keeps the model that it started with.", cure);
    }
    if (options.budget !== undefined && verb !== "resume") {
      const cure = "Leave out --budget. If the run then stops for its budget, give it to `pullwright runs resume`.";
      throw new PullwrightError("usage", "On a server, only `runs resume` changes a run's budget.", cure);
    }
    await follow(client, await client.ask<Taken>(taken, "POST", `${pathOf(id)}/${verb}`, body), options);
  });
}

export function resume(id: string, options: DriveOptions): Promise<void> {
  return steer(id, "resume", options, { budgetUsd: options.budget });
}

export const approve = (id: string, options: DriveOptions): Promise<void> => steer(id, "approve", options);

export function revise(id: string, text: string, options: DriveOptions): Promise<void> {
  return steer(id, "revise", options, { text });
}

export async function cancel(id: string, options: GlobalOptions): Promise<void> {
  await steer(id, "cancel", options);
  process.exitCode = 0;
}
