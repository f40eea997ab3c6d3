import { setTimeout as sleep } from "node:timers/promises";
import { following, TICKET } from "../../test/support/scripted-fix.js";
import { BUGGY_CHANGE, confirm, MENDED_CHANGE, reviewing, SHOP } from "../../test/support/scripted-review.js";
import { SHELL_FIX, SHELL_PROJECT } from "../../test/support/shell-project.js";
import type { startForge } from "./forge.js";

export const DAY = { fixes: 1000, reviews: 15_000, seconds: 86_400 };
export const RUNS_A_SECOND = (DAY.fixes + DAY.reviews) / DAY.seconds;
const RUNS_PER_FIX = 1 + DAY.reviews / DAY.fixes;
const REVIEWS_PER_FAULT = 4;
const PATIENCE_MS = 240_000;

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

/** Takes the repositories in turn, so up to their number every run meets cold caches. */
export function createLoad(forge: Awaited<ReturnType<typeof startForge>>, paths: readonly string[]) {
  let [runs, reviews] = [0, 0];
  const tally = { failed: 0 };

  async function work(kind: Kind): Promise<boolean> {
    const path = paths[runs++ % paths.length] as string;
    if (kind === "fix") return forge.fix(path, { title: "add subtracts", body: TICKET }).then(() => true);
    const isFaulty = reviews++ % REVIEWS_PER_FAULT === 0;
    const change = {
      ...(isFaulty ? BUGGY_CHANGE : MENDED_CHANGE),
      "src/release.js": `export const release = ${runs};\n`,
    };
    return (await forge.review(path, "Add a shipping fee", change, /Adds a shipping fee/)) === Number(isFaulty);
  }

  async function timed(kind: Kind): Promise<number> {
    const start = performance.now();
    if (!(await Promise.race([work(kind), sleep(PATIENCE_MS, false, { ref: false })]))) tally.failed++;
    return (performance.now() - start) / 1000;
  }

  return {
    tally,
    /** Starts runs by the clock, however the earlier ones fare. Gives the seconds that each took. */
    async steady(count: number, perSecond: number): Promise<number[]> {
      const start = performance.now();
      const started: Promise<number>[] = [];
      for (let index = 0; index < count; index++) {
        await sleep(Math.max(0, start + (1000 * index) / perSecond - performance.now()));
        started.push(timed(inTheMix(index)));
      }
      return Promise.all(started);
    },
    /** Keeps `atOnce` runs under way until `count` have ended. */
    async flood(count: number, atOnce: number, kindOf: (index: number) => Kind): Promise<void> {
      let next = 0;
      const lane = async (): Promise<void> => {
        while (next < count) await timed(kindOf(next++));
      };
      await Promise.all(Array.from({ length: atOnce }, lane));
    },
  };
}
