import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pullwright } from "../test/support/command-line.js";
import { startFakeAnthropic } from "../test/support/fake-anthropic.js";
import { createParts } from "../test/support/parts.js";
import { call, plan } from "../test/support/scripted-fix.js";
import { startServe } from "../test/support/served.js";
import { type Figure, median } from "./figure.js";
import { kernel, warmHome } from "./index-corpus.js";
import { commitOver, scatteredFiles } from "./index-workspaces.js";
import { peakMemory } from "./memory.js";

const ROUNDS = 5;
const RUNS = 40;
const DEADLINE_MS = 15 * 60_000;
const FILE = "net/ipv4/tcp_input.c";
const MARK = "BROKEN_BY_THE_BENCHMARK";
const TICKET =
  "tcp_rcv_established() takes the slow path for a pure ACK whose timestamp option is valid, although header " +
  "prediction matches. Expected: the fast path handles the segment and updates the receive window.";
const GIVE_UP = call("hand_back", { reason: "The benchmark is over." });

/** The edit breaks the test, so the whole proof runs and nothing is pushed to the repository. */
const SCRIPT = [
  call("search_code", { query: "tcp_rcv_established", path: "net" }),
  call("read_file", { path: FILE }),
  plan(FILE),
  call("edit_file", { path: FILE, old: "void tcp_rcv_established(", new: `/* ${MARK} */ void tcp_rcv_established(` }),
  call("run", { command: "git status --short" }),
  call("finish", { title: "Mark the fast path", summary: "Adds a comment." }),
  call("finish", { title: "Mark the fast path", summary: "Adds a comment." }),
];

export async function runFigures(): Promise<Figure[]> {
  const [repo, home] = [await kernel(), await warmHome()];
  return [
    ...(await firstModelCall(repo, home)),
    await atOnce("in one service", repo, home, throughService),
    await atOnce("as separate processes", repo, home, asProcesses),
  ];
}

/** The test command is new each time, so that no stored result spares a run its check of the base. */
function configure(repo: string, home: string): { PULLWRIGHT_CONFIG: string } {
  const test = `echo 1..1; grep -q ${MARK} ${FILE} && echo 'not ok 1 - a' || echo 'ok 1 - a' # ${randomUUID()}`;
  const service = { concurrentRuns: RUNS, openPullRequests: RUNS };
  const settings = { project: { test }, server: { repositories: [repo] }, service, follow: { overlapHours: 0 } };
  writeFileSync(join(home, "benchmark.yml"), JSON.stringify(settings));
  return { PULLWRIGHT_CONFIG: join(home, "benchmark.yml") };
}

interface Scene {
  readonly repo: string;
  readonly home: string;
  readonly variables: Record<string, string>;
}

const run = ({ repo, home, variables }: Scene, ticket: string, ...more: string[]) =>
  pullwright(["run", ticket, "--repo", repo, "--again", "--json", ...more], { home, variables });

export async function firstModelCall(repo: string, home: string): Promise<Figure[]> {
  let askedAt: number | undefined;
  const model = await startFakeAnthropic(() => {
    askedAt ??= performance.now();
    return { calls: [GIVE_UP] };
  });
  async function secondsToAsk(...more: string[]): Promise<number> {
    const variables = { ...model.variables, ...configure(repo, home) };
    const start = performance.now();
    askedAt = undefined;
    const { stdout, stderr } = await run({ repo, home, variables }, TICKET, ...more);
    if (askedAt === undefined) throw new Error(`The run asked no model: ${stderr}${stdout}`);
    return (askedAt - start) / 1000;
  }
  const repository = await createParts(home).git.open(repo);
  try {
    await secondsToAsk();
    const times: number[] = [];
    const bare: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      times.push(await secondsToAsk());
      const start = performance.now();
      execFileSync(process.execPath, ["-e", "0"]);
      bare.push(performance.now() - start);
    }
    const { commit } = await repository.pin();
    const next = await commitOver(repository, commit, await scatteredFiles(repository, commit));
    return [
      {
        name: "From starting a run to its first model call",
        value: median(times),
        unit: "s",
        target: { atMost: 2 },
        peer: `node -e 0, ${median(bare).toFixed(0)} ms`,
      },
      { name: "The same on a commit never seen before", value: await secondsToAsk("--base", next), unit: "s" },
    ];
  } finally {
    await Promise.all([repository.close(), model.close()]);
  }
}

/** No run gets its next step until all have asked for it, so that each step's memory is needed 40 times at once. */
export async function atOnce(how: string, repo: string, home: string, start: (scene: Scene) => Promise<void>) {
  // A service would take up the runs that an interrupted benchmark left.
  for (const ending of ["", "-wal", "-shm"]) rmSync(join(home, `pullwright.db${ending}`), { force: true });
  const asked = SCRIPT.map(() => new Set<string>());
  const deadline = Date.now() + DEADLINE_MS;
  let [proofs, isOver] = [0, false];
  const model = await startFakeAnthropic(async ({ turn, body, lastText }) => {
    const waiting = asked[turn]?.add(/Report (\d+)/.exec(JSON.stringify(body.messages[0]))?.[1] ?? "");
    while (waiting && waiting.size < RUNS && !isOver && Date.now() < deadline) await sleep(50);
    const isJudged = lastText.includes("The proof's verdict is failed");
    if (isJudged) proofs++;
    return { calls: [isJudged ? GIVE_UP : (SCRIPT[turn] ?? GIVE_UP)] };
  });
  const variables = { ...model.variables, ...configure(repo, home) };
  const startedAt = performance.now();
  const peak = await peakMemory(() => start({ repo, home, variables })).finally(() => {
    isOver = true;
    return model.close();
  });
  if (proofs < RUNS) throw new Error(`Only ${proofs} of ${RUNS} runs ${how} came as far as their proof.`);
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(0);
  const parts = `${peak.processes} processes, ${peak.kernel.toFixed(0)} MB of it in the kernel; ${seconds} s in all`;
  const name = `Peak memory of ${RUNS} runs ${how} (${parts})`;
  return { name, value: peak.total / 1024, unit: "GB", target: { atMost: 8 } } satisfies Figure;
}

const tickets = (): string[] =>
  Array.from({ length: RUNS }, (_, index) => `Report ${index} (${Date.now()}): ${TICKET}`);

export async function asProcesses(scene: Scene): Promise<void> {
  await Promise.all(
    tickets().map(async (ticket) => {
      const { stdout, stderr } = await run(scene, ticket);
      if (!stdout.includes("The benchmark is over.")) throw new Error(`A run ended early: ${stdout}${stderr}`);
    }),
  );
}

export async function throughService({ repo, home, variables }: Scene): Promise<void> {
  const server = await startServe({ home, variables });
  try {
    for (const ticket of tickets()) {
      const body = JSON.stringify({ ticket, repo });
      const response = await fetch(`${server.url}/api/v1/runs`, { method: "POST", body });
      if (!response.ok) throw new Error(`A run was refused: ${await response.text()}`);
    }
    for (const deadline = Date.now() + DEADLINE_MS; Date.now() < deadline; await sleep(1000)) {
      const response = await fetch(`${server.url}/api/v1/runs?limit=${RUNS}`);
      const { runs } = (await response.json()) as { runs: { finalStatus: string | null }[] };
      if (runs.every(({ finalStatus }) => finalStatus)) return;
    }
  } finally {
    await server.stop();
  }
}
