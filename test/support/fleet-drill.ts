import { setTimeout as sleep } from "node:timers/promises";
import { startFakeAnthropic } from "./fake-anthropic.js";
import { type Fleet, startFleet } from "./fleet.js";
import type { Gitea, GiteaRepository } from "./gitea.js";
import { following, TICKET } from "./scripted-fix.js";
import { SHELL_FIX, SHELL_PROJECT } from "./shell-project.js";

const SECRET = "only-for-tests";
const TICKETS_PER_REPOSITORY = 10;
/** Tickets keep coming all through the drill, so that each fault meets runs at every stage. */
const MOST_UNDER_WAY = 9;
const PATIENCE_MS = 400_000;
/** For a statement that a worker sent just before it froze. */
const IN_FLIGHT_MS = 200;

interface RunRow {
  id: string;
  status: string;
  stage: string;
  reason: string | null;
  holder: string | null;
  isPublished: boolean;
}

type Fault = "worker killed" | "worker frozen" | "PostgreSQL crashed" | "Temporal killed" | "server killed";

const runsOf = (fleet: Fleet) =>
  fleet.query<RunRow>(`select id, status, stage, reason,
    case when lease_expires_at > extract(epoch from now()) * 1000 then lease_holder end as holder,
    exists (select 1 from pull_requests where run_id = runs.id) as "isPublished" from runs`);

const holds = ({ pid }: { pid: number }, { holder }: RunRow) => holder?.includes(`|${pid}|`);

/** Gives tickets to a fleet of three workers while each of its parts fails, and counts what came of them. */
export async function fleetDrill(
  gitea: Gitea,
  { tickets = 100, kills = 6, leaseSeconds = 30, say = (_text: string) => {} },
) {
  const model = await startFakeAnthropic(following(SHELL_FIX));
  const repositories: GiteaRepository[] = [];
  while (repositories.length * TICKETS_PER_REPOSITORY < tickets)
    repositories.push(await gitea.createRepository(SHELL_PROJECT));
  const paths = repositories.map(({ path }) => path);
  const fleet = await startFleet({
    workers: 3,
    isDurable: true,
    variables: { ...model.variables, GITEA_TOKEN: gitea.users.bot.token, HOOK_SECRET: SECRET },
    settings: {
      forges: { work: { kind: "gitea", url: gitea.url, webhookSecretVariable: "HOOK_SECRET", repositories: paths } },
      fleet: { leaseSeconds },
      service: { concurrentRuns: 2, openPullRequests: tickets, pollSeconds: 60, retrySeconds: 0.5 },
      // They all change the same file, and would otherwise take turns. There is no CI to wait for.
      follow: { overlapHours: 0, ciStartMinutes: 0, lookSeconds: 3600 },
    },
  });
  const issues: Issue[] = [];

  /** Waits for the runs to be so, and meanwhile keeps the tickets coming, up to `given`. */
  async function until<Value>(what: string, given: number, check: (runs: RunRow[]) => Value | false | undefined) {
    for (let deadline = Date.now() + PATIENCE_MS, before = 0; Date.now() < deadline; await sleep(400)) {
      const runs = await runsOf(fleet);
      const value = check(runs);
      if (value) return value;
      const published = runs.filter(({ isPublished }) => isPublished).length;
      if (published > before) [deadline, before] = [Date.now() + PATIENCE_MS, published];
      while (issues.length < Math.min(given, published + MOST_UNDER_WAY)) {
        const repository = repositories[issues.length % repositories.length] as GiteaRepository;
        const { number } = await repository.openIssue({ title: `add subtracts (${issues.length})`, body: TICKET });
        await repository.label(number);
        issues.push({ repository, number });
      }
    }
    throw new Error(`Gave up waiting for ${what}.`);
  }

  /** The worker that is nearest to publishing, where a second holder could do the most harm. */
  const busyWorker = (from: number, given: number) =>
    until("a worker to be at a run", given, (runs) => {
      const open = runs.filter(({ isPublished }) => !isPublished);
      if (runs.length - open.length < from) return undefined;
      const [target] = ["publish", "prove", "work"].flatMap((stage) =>
        open.filter((run) => run.holder && run.stage === stage),
      );
      return fleet.workers.find((worker) => target && holds(worker, target));
    });

  /** What it holds is read once it is frozen, since it may have published in the meantime. */
  async function freezeWorker(from: number, given: number) {
    for (;;) {
      const worker = await busyWorker(from, given);
      worker.child.kill("SIGSTOP");
      await sleep(IN_FLIGHT_MS);
      const held = (await runsOf(fleet)).filter((run) => !run.isPublished && holds(worker, run));
      if (held.length > 0) return { worker, held };
      worker.child.kill("SIGCONT");
    }
  }

  const takenOver = { killed: 0, frozen: 0 };
  let frozenSeconds = 0;
  async function inject(fault: Fault, from: number, given: number): Promise<void> {
    if (fault !== "worker killed" && fault !== "worker frozen") {
      await busyWorker(from, given);
      say(`With ${issues.length} tickets given: ${fault}`);
      if (fault === "PostgreSQL crashed") return fleet.postgres.restart("crash");
      return fault === "Temporal killed" ? fleet.temporal.restart() : fleet.replaceServer();
    }
    const { worker, held } = await freezeWorker(from, given);
    say(`With ${issues.length} tickets given: ${fault}, at ${held.map(({ stage }) => stage).join(" and ")}`);
    if (fault === "worker killed") {
      takenOver.killed += held.length;
      return fleet.replaceWorker(fleet.workers.indexOf(worker));
    }
    const frozenAt = Date.now();
    // It lives, so nobody can take its runs before its leases have run out.
    await until("the frozen worker's runs to be published by others", given, (runs) =>
      held.every(({ id }) => runs.some((run) => run.id === id && run.isPublished)),
    );
    takenOver.frozen += held.length;
    frozenSeconds = (Date.now() - frozenAt) / 1000;
    worker.child.kill("SIGCONT");
  }

  try {
    for (const repository of repositories) await repository.addWebhook(`${fleet.server.url}/webhooks/work`, SECRET);
    const others: Fault[] = ["worker frozen", "PostgreSQL crashed", "Temporal killed", "server killed"];
    const faults = Array.from({ length: Math.max(kills, others.length) }, (_, index): Fault[] => [
      ...others.slice(index, index + 1),
      ...(index < kills ? ["worker killed" as const] : []),
    ]).flat();
    // Each fault has its share of the tickets, so that none finds the fleet with nothing to do.
    for (const [index, fault] of faults.entries()) {
      const given = Math.floor(((index + 1) * tickets) / faults.length);
      await inject(fault, Math.max(0, given - MOST_UNDER_WAY), given);
    }
    const isAtRest = ({ status, holder }: RunRow) => status !== "active" && !holder;
    const runs = await until("every pull request", tickets, (all) =>
      all.filter(({ isPublished }) => isPublished).length >= tickets && all.every(isAtRest) ? all : undefined,
    );
    const proven = await fleet.query<{ commit: string }>(`select event::json #>> '{proof,head,commit}' as commit
      from journal where type = 'proof_recorded' and event::json #>> '{proof,verdict}' = 'proven'`);
    const found = await tally(repositories, issues, new Set(proven.map(({ commit }) => commit)));
    for (const line of fleet.troubles()) say(line);
    return {
      faults,
      takenOver,
      frozenSeconds,
      ...found,
      duplicates: { runs: runs.length - tickets, ...found.duplicates },
      crashes: fleet.crashes(),
    };
  } catch (error) {
    const stuck = (await runsOf(fleet).catch(() => [])).filter(({ status }) => status !== "following");
    throw new Error([error, JSON.stringify(stuck), ...fleet.troubles()].join("\n"));
  } finally {
    await Promise.all([fleet.stop(), model.close()]);
  }
}

interface Issue {
  readonly repository: GiteaRepository;
  readonly number: number;
}

/** What the forge itself has, once each ticket has been told that its pull request is ready. */
async function tally(repositories: readonly GiteaRepository[], issues: readonly Issue[], proven: ReadonlySet<string>) {
  const duplicates = { pullRequests: 0, branches: 0, comments: 0 };
  let delivered = 0;
  const deadline = Date.now() + PATIENCE_MS;
  for (const repository of repositories) {
    const own = issues.filter((issue) => issue.repository === repository);
    const pullRequests = await repository.pullRequests();
    duplicates.pullRequests += Math.max(0, pullRequests.length - own.length);
    duplicates.branches += Math.max(0, (await repository.branches()).length - 1 - own.length);
    for (const { number } of own) {
      const pullRequest = pullRequests.find(({ body }) => new RegExp(`^Closes \\S*#${number}\\b`).test(body));
      if (!pullRequest || !proven.has(pullRequest.head.sha)) continue;
      const isTold = async () =>
        (await repository.comments(number)).some(({ body }) =>
          body.includes(`ready for review.**\n\nPull request: ${pullRequest.html_url}\n`),
        );
      while (!(await isTold()) && Date.now() < deadline) await sleep(500);
      if (await isTold()) delivered++;
      duplicates.comments += Math.max(0, (await repository.comments(number)).length - 1);
    }
  }
  return { delivered, duplicates };
}
