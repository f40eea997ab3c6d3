import type { Codebase } from "../codebase.js";
import { type Evidence, gatherEvidence } from "./evidence.js";
import { sum } from "./signals/signal.js";
import { SIGNALS } from "./signals/signals.js";
import { WEIGHTS } from "./weights.js";

export interface RankedFile {
  readonly path: string;
  /** Its share of the belief, from 0 to 1. Zero for a file that was only matched by its words, and not read. */
  readonly score: number;
  readonly why: string;
}

const MOST_REASONS = 3;

/** The files that a ticket, or a few words, are most likely about. Best first. */
export async function rankFiles(
  codebase: Codebase,
  text: string,
  { limit }: { readonly limit: number },
): Promise<RankedFile[]> {
  return rankEvidence(await gatherEvidence(codebase, text), limit);
}

export function rankEvidence(evidence: Evidence, limit: number): RankedFile[] {
  const { candidates, leads } = evidence;
  const verdicts = Object.entries(SIGNALS).map(([signal, judge]) => {
    const { features, reason } = judge(evidence);
    const weighted = Object.entries(features).map(([name, values]) => ({ values, by: WEIGHTS[`${signal}.${name}`] }));
    const points = candidates.map((_, index) => sum(weighted.map(({ values, by = 0 }) => by * (values[index] ?? 0))));
    return { reason, points, usual: sum(points) / points.length };
  });
  const odds = candidates.map((_, index) => Math.exp(sum(verdicts.map(({ points }) => points[index] ?? 0))));

  function why(index: number): string {
    const reasons = verdicts.flatMap(({ reason, points, usual }) => {
      const text = reason?.(index);
      return text ? { text, lead: (points[index] ?? 0) - usual } : [];
    });
    const strongest = reasons.toSorted((first, second) => second.lead - first.lead).slice(0, MOST_REASONS);
    const given = reasons.filter((each) => strongest.includes(each));
    return given.map(({ text }) => text).join("; ") || "changes with files that match";
  }

  const read = candidates
    .map(({ path }, index) => ({ path, index, share: (odds[index] ?? 0) / sum(odds) }))
    .sort((first, second) => second.share - first.share)
    .slice(0, limit)
    .map(({ path, index, share }) => ({ path, score: Number(share.toPrecision(3)), why: why(index) }));
  const unread = [...leads.byWords, ...leads.others]
    .filter(({ path }) => !candidates.some((candidate) => candidate.path === path))
    .map(({ path }) => ({ path, score: 0, why: "holds some of the words" }));
  return [...read, ...unread].slice(0, limit);
}
