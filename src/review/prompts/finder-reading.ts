import { entriesOf, type JournalEntry, lastEntry } from "../../domain/journal.js";
import type { Candidate } from "../../domain/review-events.js";
import { head, oneLine } from "../../domain/text.js";
import type { Span } from "../change/file-diff.js";

const ROOM = { characters: 4000, piece: 1500, lookups: 20 };
const PIECE_LINES = 20;
/** Words that are written as code: called, in backticks, or joined from parts. */
const CODE_NAME = /\b\w{3,80}(?=[(`])|\b(?=\w{0,80}(?:[a-z][A-Z]|_))\w{3,80}\b/g;

interface Piece {
  readonly heading: string;
  readonly text: string;
}

interface Focus {
  /** The definitions around the candidate. */
  readonly names: readonly string[];
  /** The lines of its file that the verifier is shown anyway. */
  readonly shown: Span;
}

/** What the finder read or searched for, so that the verifier need not ask again for what a suspicion rests on. */
export function finderReading(entries: readonly JournalEntry[], candidate: Candidate, { names, shown }: Focus): string {
  const found = entries.slice(0, lastEntry(entries, "candidates_found")?.seq ?? 0);
  const lookups = entriesOf(found, "tool_finished").filter(
    ({ activity: { kind, result } }) => result === "success" && (kind === "read" || kind === "search"),
  );
  const isShown = (line: string) => Number.parseInt(line, 10) > shown.line && Number.parseInt(line, 10) < shown.endLine;
  const headingOf = ({ name, activity }: (typeof lookups)[number]) => `${name} ${oneLine(activity.target, 200)}`;
  const pieces = lookups.flatMap((lookup) => {
    const isOwnFile = lookup.activity.kind === "read" && lookup.activity.target === candidate.path;
    const lines = lookup.output.split("\n").filter((line) => !(isOwnFile && isShown(line)));
    return piecesOf(lines.join("\n")).map((text): Piece => ({ heading: headingOf(lookup), text }));
  });

  const said = `${candidate.title}\n${candidate.problem}\n${candidate.impact}`;
  const wanted = new Set([...names, ...(`${said}\n${candidate.snippet}`.match(CODE_NAME) ?? [])]);
  const chosen = mostRelevant(pieces, ({ heading, text }) => {
    const target = heading.slice(heading.indexOf(" ") + 1);
    const words = new Set(text.match(/\w+/g));
    const isCited = target !== candidate.path && said.includes(target);
    return [...wanted.values(), ...(isCited ? [target] : [])].filter((word) => word === target || words.has(word));
  });
  const rest = [...new Set(lookups.map(headingOf))].filter((name) => chosen.every(({ heading }) => heading !== name));
  return [
    ...chosen.map(({ heading, text }) => `## ${heading}\n${text}`),
    ...(rest.length > 0 ? [`Not shown: ${rest.slice(0, ROOM.lookups).join(", ")}`] : []),
  ].join("\n\n");
}

/** A search has a paragraph for each file. */
function piecesOf(output: string): string[] {
  return output.split(/\n\n+/).flatMap((paragraph) => {
    const lines = paragraph.split("\n").filter(Boolean);
    return Array.from({ length: Math.ceil(lines.length / PIECE_LINES) }, (_, at) =>
      head(lines.slice(at * PIECE_LINES, (at + 1) * PIECE_LINES).join("\n"), ROOM.piece),
    );
  });
}

/** In the order in which they were read. A word that few pieces hold counts for more. */
function mostRelevant(all: readonly Piece[], wordsIn: (piece: Piece) => readonly string[]): Piece[] {
  const pieces = [...new Map(all.map((piece) => [piece.text, piece])).values()];
  const words = pieces.map(wordsIn);
  const holders = new Map<string, number>();
  for (const word of words.flat()) holders.set(word, (holders.get(word) ?? 0) + 1);
  const ranked = pieces
    .map((piece, at) => ({
      piece,
      score: words[at]?.reduce((sum, word) => sum + 1 / (holders.get(word) ?? 1), 0) ?? 0,
    }))
    .sort((first, second) => second.score - first.score);
  const chosen = new Set<Piece>();
  let room = ROOM.characters;
  for (const { piece, score } of ranked) {
    if (score === 0 || piece.text.length > room) continue;
    room -= piece.text.length;
    chosen.add(piece);
  }
  return pieces.filter((piece) => chosen.has(piece));
}
