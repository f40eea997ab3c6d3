import type { RankedFile } from "../../domain/working-set.js";
import type { Codebase } from "../codebase.js";
import { type Evidence, gatherEvidence } from "./evidence.js";
import { judgementsOf } from "./features.js";
import { sum } from "./signals/signal.js";
import { WEIGHTS } from "./weights.js";

/** What one signal adds to each candidate's log odds. */
export interface Verdict {
  readonly points: readonly number[];
  reason?(candidate: number): string | undefined;
}

const MOST_REASONS = 3;

/** The files that a ticket, or a few words, are most likely about. Best first. */
export async function rankFiles(
  codebase: Codebase,
  text: string,
  { limit }: { readonly limit: number },
): Promise<RankedFile[]> {
  const evidence = await gatherEvidence(codebase, text);
  return rankedBy(verdictsOn(evidence), evidence, limit);
}

export function verdictsOn(evidence: Evidence): Verdict[] {
  return judgementsOf(evidence).map(({ features, reason }) => {
    const weighted = Object.entries(features).map(([name, values]) => ({ values, by: WEIGHTS[name] }));
    const pointsOf = (index: number) => sum(weighted.map(({ values, by = 0 }) => by * (values[index] ?? 0)));
    return { reason, points: evidence.candidates.map((_, index) => pointsOf(index)) };
  });
}

/** Each candidate's index and log odds, best first. */
export function standings(verdicts: readonly Verdict[]): { index: number; points: number }[] {
  return (verdicts[0]?.points ?? [])
    .map((_, index) => ({ index, points: sum(verdicts.map(({ points }) => points[index] ?? 0)) }))
    .sort((first, second) => second.points - first.points);
}

export function rankedBy(verdicts: readonly Verdict[], { candidates, leads }: Evidence, limit: number): RankedFile[] {
  const ranked = standings(verdicts);
  const allOdds = sum(ranked.map(({ points }) => Math.exp(points)));
  const read = ranked.slice(0, limit).map(({ index, points }) => ({
    path: candidates[index]?.path ?? "",
    score: Number((Math.exp(points) / allOdds).toPrecision(3)),
    why: why(verdicts, index),
  }));
  const unread = [...leads.byWords, ...leads.others]
    .filter(({ path }) => !candidates.some((candidate) => candidate.path === path))
    .map(({ path }) => ({ path, score: 0, why: "holds some of the words" }));
  return [...read, ...unread].slice(0, limit);
}

/** The reasons of the signals that lifted a candidate furthest above the rest. */
function why(verdicts: readonly Verdict[], index: number): string {
  const reasons = verdicts.flatMap(({ reason, points }) => {
    const text = reason?.(index);
    return text ? { text, lead: (points[index] ?? 0) - sum(points) / points.length } : [];
  });
  const strongest = reasons.toSorted((first, second) => second.lead - first.lead).slice(0, MOST_REASONS);
  const given = reasons.filter((each) => strongest.includes(each));
  return given.map(({ text }) => text).join("; ") || "changes with files that match";
}
