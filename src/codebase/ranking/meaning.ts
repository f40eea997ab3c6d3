import { head } from "../../domain/text.js";
import type { Embedder } from "../../ports/embedder.js";
import type { Evidence } from "./evidence.js";
import { standings, type Verdict } from "./rank-files.js";
import { closestPassages } from "./signals/passages.js";
import { sum } from "./signals/signal.js";

const FILES_COMPARED = 8;
const PASSAGES_OF_EACH = 2;
const TICKET_CHARACTERS = 1000;
const PASSAGE_CHARACTERS = 600;
/** Log odds for each standard deviation. Models spread their similarities differently, so no raw one would do. */
const WEIGHT = 0.35;

/** Reorders the best few candidates by how close a passage of each is to the query in meaning. */
export async function judgeMeaning(
  { query, candidates }: Evidence,
  verdicts: readonly Verdict[],
  embedder: Embedder,
  signal: AbortSignal,
): Promise<Verdict> {
  const compared = standings(verdicts).slice(0, FILES_COMPARED);
  const passages = compared.flatMap(({ index }) => {
    const candidate = candidates[index];
    if (!candidate) return [];
    const closest = closestPassages(candidate, query).slice(0, PASSAGES_OF_EACH);
    return (closest.length > 0 ? closest : [{ offset: 0, length: PASSAGE_CHARACTERS }]).map(({ offset, length }) => ({
      index,
      text: squeezed(`${candidate.path} ${candidate.text.slice(offset, offset + length)}`, PASSAGE_CHARACTERS),
    }));
  });
  if (compared.length < 2) return { points: [] };
  const texts = [squeezed(query.lines.join(" "), TICKET_CHARACTERS), ...passages.map(({ text }) => text)];
  const [asked, ...vectors] = await embedder.embed(texts, signal);
  const closeness = new Map<number, number>();
  for (const [at, { index }] of passages.entries()) {
    closeness.set(index, Math.max(closeness.get(index) ?? -1, cosine(asked, vectors[at])));
  }
  const values = [...closeness.values()];
  const least = Math.min(...values);
  const mean = sum(values) / values.length;
  const spread = Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / values.length) || 1;
  return {
    points: candidates.map((_, index) => (WEIGHT * ((closeness.get(index) ?? least) - least)) / spread),
    reason: (index) => ((closeness.get(index) ?? least) > mean ? "close in meaning" : undefined),
  };
}

const squeezed = (text: string, length: number): string => head(text.replace(/\s+/g, " "), length).toWellFormed();

function cosine(first: Float32Array = new Float32Array(), second: Float32Array = new Float32Array()): number {
  const dot = (left: Float32Array, right: Float32Array) =>
    left.reduce((total, value, at) => total + value * (right[at] ?? 0), 0);
  return dot(first, second) / (Math.sqrt(dot(first, first) * dot(second, second)) || 1);
}
