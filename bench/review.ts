import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { entriesOf } from "../src/domain/journal.js";
import { openSqliteStore } from "../src/store/sqlite.js";
import { pullwright } from "../test/support/command-line.js";
import { type AnthropicRequest, startFakeAnthropic } from "../test/support/fake-anthropic.js";
import { makeFolder, removeFolder, writeFiles } from "../test/support/folders.js";
import { createRepository } from "../test/support/repositories.js";
import { call } from "../test/support/scripted-fix.js";
import {
  BUGGY_CHANGE,
  CANDIDATE,
  confirm,
  dismiss,
  openingOf,
  report,
  reviewing,
  SHOP,
} from "../test/support/scripted-review.js";
import { type Figure, median } from "./figure.js";

const ROUNDS = 5;
const SIZE = { modules: 200, functions: 20, changedModules: 10, changedFunctions: 5 };
/** Sonnet's list price for input, with no discount for what is cached. */
const USD_PER_TOKEN = 3 / 1e6;
/** Fewer than the usual four, since code and JSON are dense. */
const CHARACTERS_PER_TOKEN = 3.5;
const SETTINGS = "models: { strong: [anthropic/claude-sonnet-5-6], small: [anthropic/claude-haiku-4-5] }\n";

/** Thirteen lines, of which `rate` changes three. */
const step = (module: number, index: number, rate: number) => `
/** Applies step ${index} of ledger ${module} to the open entries of an account. */
export function settle${module}x${index}(account, options = {}) {
  const entries = account.entries.filter((entry) => entry.state === "open" && entry.age < ${30 + rate});
  let balance = ${module === 0 ? "account.balance" : `settle${module - 1}x${index}(account, options).balance`};
  for (const entry of entries) {
    if (entry.currency !== account.currency) continue;
    balance += Math.round(entry.amount * (options.rate ?? ${1 + rate}));
  }
  const overdrawn = balance < (options.floor ?? ${-rate});
  return { ...account, balance, overdrawn, settled: entries.length };
}
`;

function ledger(module: number, rate: number): string {
  const indexes = Array.from({ length: SIZE.functions }, (_, index) => index);
  const names = indexes.map((index) => `  settle${module - 1}x${index},\n`).join("");
  const every = SIZE.functions / SIZE.changedFunctions;
  const steps = indexes.map((index) => step(module, index, index % every === 0 ? rate : 0));
  return (module === 0 ? "" : `import {\n${names}} from "./ledger${module - 1}.js";\n`) + steps.join("");
}

const ledgers = (count: number, stride: number, rate: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`src/ledger${at * stride}.js`, ledger(at * stride, rate)]),
  );

/** A model that looks things up before it concludes, with three suspicions of which one is real. */
function diligentReviewer() {
  const doubt = (module: number) => ({
    ...CANDIDATE,
    path: `src/ledger${module}.js`,
    line: 26,
    severity: "medium",
    title: `Ledger ${module} skips entries`,
  });
  const lookUp = [call("read_file", { path: "src/ledger20.js" }), call("search_code", { query: "settle20x0" })];
  const afterLooking =
    (conclude: (request: AnthropicRequest) => ReturnType<typeof call>) => (request: AnthropicRequest) => ({
      calls: request.turn === 0 ? lookUp : [conclude(request)],
    });
  return reviewing({
    find: afterLooking(() => report([CANDIDATE, doubt(20), doubt(40)])),
    verify: (request) =>
      openingOf(request).includes(CANDIDATE.title) ? { calls: [confirm()] } : afterLooking(() => dismiss())(request),
  });
}

async function testSeconds(home: string, runId: string): Promise<number> {
  const store = await openSqliteStore(join(home, "pullwright.db"));
  const entries = await store.journals.read(runId);
  await store.close();
  const ofProof = entriesOf(entries, "proof_recorded").flatMap(({ proof }) =>
    proof.runs.filter(({ reused }) => !reused),
  );
  return [...ofProof, ...entriesOf(entries, "trial_ran")].reduce((sum, run) => sum + run.durationMs, 0) / 1000;
}

function secondsOf(task: () => unknown): number {
  const start = performance.now();
  task();
  return (performance.now() - start) / 1000;
}

export default async function (): Promise<Figure[]> {
  const folder = makeFolder();
  const model = await startFakeAnthropic(diligentReviewer());
  try {
    const instructions = `# Ledgers\n\n${"- Amounts are whole cents, and a function never changes its arguments.\n".repeat(40)}`;
    const files = { ...SHOP, ...ledgers(SIZE.modules, 1, 0), "AGENTS.md": instructions };
    const repository = createRepository(files, { folder: join(folder, "repository") });
    const home = join(folder, "home");
    mkdirSync(home);
    writeFiles(home, { "config.yml": SETTINGS });

    const rounds = [];
    // Each round is a change that was not seen before. The first also makes the mirror, the checkout and the index.
    for (let rate = 1; rate <= ROUNDS + 1; rate++) {
      const changed = ledgers(SIZE.changedModules, SIZE.modules / SIZE.changedModules, rate);
      const head = repository.commit({ ...changed, ...BUGGY_CHANGE }, "Change the rates");
      const args = ["review", "--json", "--repo", repository.folder, "--base", repository.first, "--head", head];
      model.requests.length = 0;
      const start = performance.now();
      const { json, stderr } = await pullwright(args, { home, variables: model.variables });
      const seconds = (performance.now() - start) / 1000;
      if (json.findings?.[0]?.suggestion?.tested !== true) throw new Error(`The fault was not reproduced:\n${stderr}`);
      const tests = await testSeconds(home, json.runId);
      rounds.push({ own: seconds - tests, tests, node: secondsOf(() => spawnSync(process.execPath, ["-e", "0"])) });
    }
    const [cold, ...warm] = rounds;
    const typical = (name: "own" | "tests" | "node") => median(warm.map((round) => round[name]));
    const characters = model.requests.reduce((sum, { body }) => sum + JSON.stringify(body).length, 0);
    const tokens = Math.round(characters / CHARACTERS_PER_TOKEN);
    console.log(repository.git("diff", "--shortstat", repository.first));
    return [
      {
        name: "the harness's own time",
        value: typical("own"),
        unit: "s",
        target: { atMost: 1.5 },
        peer: `the tests take ${typical("tests").toFixed(2)} s, and node -e 0 takes ${typical("node").toFixed(3)} s`,
      },
      { name: "the same for a repository's first review", value: cold?.own ?? Number.NaN, unit: "s" },
      {
        name: `${tokens} tokens sent in ${model.requests.length} requests, at Sonnet's list price`,
        value: tokens * USD_PER_TOKEN,
        unit: "USD",
        target: { atMost: 0.25 },
      },
    ];
  } finally {
    await model.close();
    removeFolder(folder);
  }
}
