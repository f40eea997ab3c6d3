import { explain } from "../../domain/errors.js";
import type { WorkingSet } from "../../domain/working-set.js";
import type { Embedder } from "../../ports/embedder.js";
import type { Codebase } from "../codebase.js";
import { lineAt } from "../line-window.js";
import { type Candidate, gatherEvidence } from "./evidence.js";
import { judgeMeaning } from "./meaning.js";
import type { Query } from "./query.js";
import { rankedBy, verdictsOn } from "./rank-files.js";
import { type EarlierTicket, findRelated } from "./related.js";
import { closestPassages } from "./signals/passages.js";

export interface Search {
  readonly text: string;
  readonly limit: number;
  readonly earlierTickets: readonly EarlierTicket[];
  readonly embedder?: Embedder;
  readonly signal: AbortSignal;
  onWarning(text: string): void;
}

const OUTLINED_FILES = 5;
const DEFINITIONS_OF_EACH = 6;

/** The files that a text is about, what to look at in them, and what has been written on the matter. */
export async function findWorkingSet(codebase: Codebase, search: Search): Promise<WorkingSet> {
  const { embedder, signal } = search;
  const evidence = await gatherEvidence(codebase, search.text);
  const verdicts = verdictsOn(evidence);
  try {
    if (embedder) verdicts.push(await judgeMeaning(evidence, verdicts, embedder, signal));
  } catch (error) {
    signal.throwIfAborted();
    search.onWarning(`Files were ranked without embeddings. ${explain(error)}`);
  }
  const files = rankedBy(verdicts, evidence, search.limit);
  const outlines = files.slice(0, OUTLINED_FILES).flatMap(({ path }) => {
    const candidate = evidence.candidates.find((each) => each.path === path);
    const definitions = candidate ? keyDefinitions(candidate, evidence.query) : [];
    return definitions.length > 0 ? { path, definitions } : [];
  });
  return { files, outlines, related: await findRelated(codebase.files, evidence, search.earlierTickets) };
}

function keyDefinitions(candidate: Candidate, query: Query): { name: string; line: number }[] {
  const closest = new Set(closestPassages(candidate, query).flatMap(({ heading }) => heading ?? []));
  return [...closest]
    .slice(0, DEFINITIONS_OF_EACH)
    .sort((first, second) => first.offset - second.offset)
    .map(({ name, offset }) => ({ name, line: lineAt(candidate.text, offset) }));
}
