import { setTimeout as sleep } from "node:timers/promises";
import { following, TICKET } from "../../test/support/scripted-fix.js";
import { BUGGY_CHANGE, confirm, MENDED_CHANGE, reviewing, SHOP } from "../../test/support/scripted-review.js";
import { SHELL_FIX, SHELL_PROJECT } from "../../test/support/shell-project.js";
import type { startForge } from "./forge.js";

export const DAY = { fixes: 1000, reviews: 15_000, seconds: 86_400 };
export const RUNS_A_SECOND = (DAY.fixes + DAY.reviews) / DAY.seconds;
const RUNS_PER_FIX = 1 + DAY.reviews / DAY.fixes;
const REVIEWS_PER_FAULT = 4;
const PATIENCE_MS = 90_000;

export type Kind = "fix" | "review";
export const inTheMix = (index: number): Kind => (index % RUNS_PER_FIX === RUNS_PER_FIX >> 1 ? "fix" : "review");

/** No two repositories have the same tree, so none gains from another's stored results. */
export const filesOf = (path: string) => ({
  ...SHELL_PROJECT,
  "README.md": `# ${path}\n`,
  "src/price.js": SHOP["src/price.js"],
  "src/checkout.js": SHOP["src/checkout.js"],
  "test/price.test.js": "grep -q 'function discounted' src/price.js\n",
});

export const SCRIPT = reviewing({
  verify: [confirm({ test: { path: "test/boundary.test.js", content: "grep -q 'total >= 100' src/price.js\n" } })],
  other: following(SHELL_FIX),
});

type WhileOpen = () => Promise<unknown>;
export type Load = ReturnType<typeof createLoad>;

/** Takes the repositories in turn, so up to their number every run meets cold caches. */
export function createLoad(forge: Awaited<ReturnType<typeof startForge>>, paths: readonly string[]) {
  const tally = { fixes: 0, reviews: 0, faults: 0, right: 0, failed: 0 };
  const nextPath = () => paths[(tally.fixes + tally.reviews) % paths.length] as string;

  async function work(kind: Kind, path: string, whileOpen?: WhileOpen): Promise<void> {
    if (kind === "fix") {
      tally.fixes++;
      return forge.fix(path, { title: "add subtracts", body: TICKET }, whileOpen);
    }
    const faults = Number(tally.reviews++ % REVIEWS_PER_FAULT === 0);
    tally.faults += faults;
    const change = {
      ...(faults ? BUGGY_CHANGE : MENDED_CHANGE),
      "src/release.js": `export const release = ${tally.reviews};\n`,
    };
    const comments = await forge.review(path, "Add a shipping fee", change, /Adds a shipping fee/);
    if (comments !== faults) throw new Error(`It has ${comments} comments, for ${faults} faults.`);
  }

  /** Gives the seconds that it took, or nothing if it failed. */
  async function timed(kind: Kind, path = nextPath(), whileOpen?: WhileOpen): Promise<number[]> {
    const start = performance.now();
    const late = sleep(PATIENCE_MS, `No result in ${PATIENCE_MS / 1000} s.`, { ref: false });
    const failure = await Promise.race([work(kind, path, whileOpen).catch(String), late]);
    tally[failure ? "failed" : "right"]++;
    if (failure) console.error(`The ${kind} in ${path} failed. ${failure}`);
    return failure ? [] : [(performance.now() - start) / 1000];
  }

  return {
    tally,
    timed,
    /** Starts runs by the clock, however the earlier ones fare. Gives the seconds of each that ended rightly. */
    async steady(count: number, perSecond: number): Promise<number[]> {
      const start = performance.now();
      const started: Promise<number[]>[] = [];
      for (let index = 0; index < count; index++) {
        await sleep(Math.max(0, start + (1000 * index) / perSecond - performance.now()));
        started.push(timed(inTheMix(index)));
      }
      return (await Promise.all(started)).flat();
    },
    /** Keeps `atOnce` runs under way until `count` have ended, or one has failed. Gives the same. */
    async flood(count: number, atOnce: number, kindOf: (index: number) => Kind): Promise<number[]> {
      const times: number[] = [];
      const { failed } = tally;
      let next = 0;
      const lane = async (): Promise<void> => {
        while (next < count && tally.failed === failed) times.push(...(await timed(kindOf(next++))));
      };
      await Promise.all(Array.from({ length: atOnce }, lane));
      return times;
    },
  };
}
