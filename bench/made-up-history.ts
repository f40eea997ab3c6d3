import { createHash } from "node:crypto";
import {
  asked,
  DAY,
  decided,
  enter,
  type Happening,
  HOUR,
  idle,
  MINUTE,
  OPENED,
  onForge,
  type PastRun,
  proved,
  REVISED,
  ran,
  reviewed,
  stopped,
} from "../test/support/history.js";

const CAUSES = ["vague", "vague", "handed_back", "handed_back", "budget", "proof_failed", "scope", "stuck"];

/** Runs with every kind of ending, oldest first and spread evenly over the last `days`. Always the same ones. */
export function* madeUpHistory(count: number, days: number, repos: readonly string[]): Generator<PastRun> {
  const start = Date.now() - days * DAY;
  for (let index = 0; index < count; index++) {
    const bytes = createHash("sha256").update(String(index)).digest();
    const chance = (place: number): number => bytes.readUInt16BE(6 + 2 * place) / 65_536;
    const createdAt = Math.round(start + ((days * DAY - HOUR) * index) / count);
    const request = onForge(repos[Math.floor(chance(0) ** 2 * repos.length)] ?? "");
    const run = { id: bytes.toString("hex", 0, 6), title: `Totals are wrong in case ${index}`, request, createdAt };
    const minutes = 2 + 30 * chance(2) ** 3;
    if (chance(1) < 0.2) {
      const happenings = [enter("find"), (minutes / 6) * MINUTE, ...asked(chance(3) / 2), ...reviewed("reviewed")];
      yield { ...run, kind: "review", happenings };
    } else {
      const work = [
        enter("work"),
        minutes * MINUTE,
        ...asked(0.3 + 7 * chance(3) ** 2, 90_000, Math.round(72_000 + 15_000 * chance(4))),
      ];
      yield { ...run, happenings: [...work, ...ending(createdAt + minutes * MINUTE, chance)] };
    }
  }
}

function ending(readyAt: number, chance: (place: number) => number): Happening[] {
  const fate = chance(5);
  if (fate < 0.005) return [stopped("blocked", "sandbox")];
  if (fate < 0.28) return [stopped("needs_human", CAUSES[Math.floor(chance(6) * CAUSES.length)])];
  const published = [...(chance(6) < 0.3 ? [...proved("failed"), enter("work")] : []), ...proved("proven"), ...OPENED];
  const reviewMs = Math.round(HOUR + 60 * HOUR * chance(7) ** 2);
  const at = Math.round(readyAt + reviewMs);
  if (at > Date.now() - MINUTE) return published;
  const revisions = Array.from({ length: Math.floor(3 * chance(8) ** 3) }, () => REVISED);
  const reverted = fate > 0.995 ? { commit: "bad", by: "dana", at } : undefined;
  return [
    ...published,
    ...revisions,
    ...idle(reviewMs),
    ...decided({ state: fate < 0.4 ? "closed" : "merged", at, reviewMs, reverted }),
  ];
}

/** Each step is a model request and a command with 4 KB of output. */
export function longRun(id: string, steps: number, repo: string): PastRun {
  const output = "not ok 1 - the totals add up, to the last cent of it\n".repeat(80);
  const happenings = Array.from({ length: steps }, (_, step): Happening[] => {
    const tokens = 4000 + 150 * step;
    return [
      2000,
      ...asked(0.003 + tokens * 2e-7, tokens, step % 50 === 0 ? 0 : tokens - 1200),
      800,
      ran(`npm test -- case-${step}`, output, step % 7 === 0 ? "the same" : undefined),
    ];
  }).flat();
  return {
    id,
    title: "A very long run",
    request: onForge(repo),
    createdAt: Date.now() - 2 * HOUR,
    happenings: [enter("work"), ...happenings, stopped("needs_human", "budget")],
  };
}
