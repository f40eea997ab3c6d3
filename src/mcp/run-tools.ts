import { z } from "zod";
import { defineTool, succeeded, type Tool } from "../agent/tool.js";
import { LIMITS } from "../app/requests/limits.js";
import { orderFor } from "../app/runs/order.js";
import { changeOf } from "../app/runs/run-change.js";
import { cancelRun, retryRun, reviseRun } from "../app/runs/steer-run.js";
import { PullwrightError } from "../domain/errors.js";
import type { Run } from "../domain/run.js";
import { type Ticket, URL_OR_KEY } from "../domain/ticket.js";
import { parseTicket } from "../fix/tickets/written.js";
import { type Desk, MCP_LIMITS, type Visit } from "./desk.js";
import { refSchema, repoSchema } from "./repositories.js";
import { watchRun } from "./watch-run.js";

/** Clients commonly give up on a call after a minute. */
const WATCH_SECONDS = 45;
const LISTED_RUNS = 20;
const runId = z.string().trim().min(1).max(100);
const asJson = (value: unknown) => succeeded(JSON.stringify(value));

/** None of them approves anything: that is for a person. */
export const runTools = (visit: Visit): Tool[] =>
  [startTool, watchTool, listTool, diffTool, reviseTool, cancelTool].map((make) => make(visit));

async function visibleRun({ services, repositories }: Desk, id: string): Promise<Run> {
  const run = await services.store.runs.get(id);
  if (run && (await repositories.has(run.request.repo))) return run;
  throw new PullwrightError("usage", `There is no run "${id}".`, "list_runs shows the ids.");
}

/** Gives the place in the journal from which the consequences can be watched. */
async function steer(desk: Desk, id: string, send: (run: Run) => Promise<void>) {
  const run = await visibleRun(desk, id);
  if (Boolean(run.request.served) !== desk.served) {
    const starter = desk.served ? "on the server's own machine" : "by the service";
    throw new PullwrightError("usage", `Run ${id} was started ${starter}.`, "Steer it there.");
  }
  const after = (await desk.services.store.journals.read(id)).length;
  await send(run);
  await desk.runs.wake(id);
  return asJson({ runId: id, after });
}

async function checkRoom({ runs }: Desk): Promise<void> {
  if ((await runs.health()).running < MCP_LIMITS.runs) return;
  throw new PullwrightError("usage", `${MCP_LIMITS.runs} runs are at work here already.`, "Wait for one to rest.");
}

function ticketOf({ served }: Desk, text: string): Ticket | string {
  if (!URL_OR_KEY.test(text)) return parseTicket(Buffer.from(text), { name: "The ticket", source: "user_request" });
  if (!served) return text;
  // Otherwise a run would show its caller any issue that the agent's account can read.
  const cure = "Give the ticket's text, or label the issue for the service.";
  throw new PullwrightError("usage", "Over HTTP, a ticket is not read from its tracker.", cure);
}

const startTool = ({ desk, caller }: Visit): Tool =>
  defineTool({
    name: "start_run",
    description:
      "Have Pullwright's own agent resolve a ticket with one proven branch or pull request. It costs money and takes minutes: follow it with watch_run. The same ticket again resumes its run.",
    tier: 2,
    kind: "handoff",
    schema: z.object({
      ticket: z.string().trim().min(1).describe("What is wrong and what should happen, as text or Markdown"),
      repo: repoSchema,
      base: refSchema.optional(),
      again: z.boolean().optional().describe("Start anew, even if this ticket has a run"),
    }),
    target: ({ ticket }) => ticket,
    async run({ ticket, repo: named, base, again = false }) {
      const { services, runs } = desk;
      const { repo } = await desk.repositories.locate(named);
      await checkRoom(desk);
      const wish = { ...desk.spending, ticket: ticketOf(desk, ticket), repo, base, again, requestedBy: caller.name };
      const run = await runs.submit(await orderFor(services, wish));
      if (run.finalStatus !== "blocked") return asJson({ runId: run.id, after: 0 });
      return steer(desk, run.id, () => retryRun(services, run, caller.name));
    },
  });

const watchTool = (visit: Visit): Tool =>
  defineTool({
    name: "watch_run",
    description: "Wait until a run ends or needs a person, or the time is up. Gives its steps and how it stands.",
    tier: 0,
    kind: "read",
    schema: z.object({
      runId,
      after: z.int().min(0).optional().describe("From an earlier answer, to get only newer steps"),
      seconds: z.number().min(0).max(3600).optional().describe(`Default ${WATCH_SECONDS}; 0 only looks`),
    }),
    target: (input) => input.runId,
    async run({ runId, after = 0, seconds = WATCH_SECONDS }, signal) {
      return asJson(await watchRun(visit, (await visibleRun(visit.desk, runId)).id, after, seconds, signal));
    },
  });

const listTool = ({ desk }: Visit): Tool =>
  defineTool({
    name: "list_runs",
    description: `The ${LISTED_RUNS} newest runs in a repository.`,
    tier: 0,
    kind: "read",
    schema: z.object({ repo: repoSchema }),
    target: ({ repo = "the default repository" }) => repo,
    async run(input) {
      const { repo } = await desk.repositories.locate(input.repo);
      const runs = await desk.services.store.runs.list({ repo, limit: LISTED_RUNS });
      return asJson({
        runs: runs.map(({ id, ticket, status, finalStatus = null }) => ({
          runId: id,
          title: ticket.title,
          status,
          finalStatus,
        })),
      });
    },
  });

const diffTool = ({ desk }: Visit): Tool =>
  defineTool({
    name: "run_diff",
    description: "A run's change so far, published or not.",
    tier: 0,
    kind: "read",
    schema: z.object({ runId }),
    target: (input) => input.runId,
    run: async ({ runId }) =>
      succeeded((await changeOf(desk.services, await visibleRun(desk, runId))).diff || "No changes."),
  });

const reviseTool = ({ desk, caller }: Visit): Tool =>
  defineTool({
    name: "revise_run",
    description: "Answer a run that was handed back, or ask for a change to its branch. It approves nothing.",
    tier: 2,
    kind: "handoff",
    schema: z.object({ runId, text: z.string().max(LIMITS.revisionCharacters) }),
    target: (input) => input.runId,
    async run({ runId, text }) {
      await checkRoom(desk);
      return steer(desk, runId, (run) => reviseRun(desk.services, run, caller.name, text));
    },
  });

const cancelTool = ({ desk, caller }: Visit): Tool =>
  defineTool({
    name: "cancel_run",
    description: "Stop a run for good. Its work stays readable.",
    tier: 2,
    kind: "handoff",
    schema: z.object({ runId }),
    target: (input) => input.runId,
    run: ({ runId }) => steer(desk, runId, (run) => cancelRun(desk.services, run, caller.name)),
  });
