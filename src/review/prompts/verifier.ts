import type { Opening } from "../../agent/agent-types.js";
import { lastEntry } from "../../domain/journal.js";
import type { Candidate } from "../../domain/review-events.js";
import { oneLine } from "../../domain/text.js";
import type { ReviewContext } from "../context.js";
import { definitionsAround } from "../findings/place.js";
import { canTest } from "../verifying/trial-run.js";
import { instructionsFor } from "./conventions.js";
import { exampleTest } from "./example-test.js";
import { finderReading } from "./finder-reading.js";
import { intentOf } from "./intent.js";
import { DIFF_LEGEND, section, UNTRUSTED_RULE, untrustedSection } from "./sections.js";
import { surroundingsOf } from "./surroundings.js";

const WITH_TESTS = `If it is real, call confirm with a test whenever one can show it. You do not run the test; the harness does, on head and on base.
- It is one small new file, named and placed like the example, that uses the code as a caller would. It must stand alone: in Go, only its package's helpers are there, and its names must be new.
- It must fail on head by an assertion or by the fault itself, and pass on base unless the code is new. A test that does not load, or reads source as text, shows nothing. Give a hang a short timeout.
- Its expectation must come from a caller (an existing test is one), a document (a comment or docstring is one, even if the change removes it) or the ticket. Quote the whole sentence or statement that says what should happen, word for word; the harness looks it up, and refuses an import, the suspected function itself or unrelated text. That base behaved otherwise is not enough.
- If your test passes on head, the candidate is most likely wrong.`;

const WITHOUT_TESTS = `If it is real, call confirm. No code can be run in this review, so send no test, and confirm only what you have traced line by line. Where you can, quote the caller, document or ticket that says what should happen; the harness looks it up.`;

export const verifierPrompt = (
  mayRun: boolean,
): string => `Another reader suspects a fault in a change. You decide whether its author is told. A wrong comment costs more than a missed one, so try to refute it first: trace the failing input through the code, and look for a guard elsewhere that makes it harmless.

Call dismiss if it is wrong, cannot be reached, is no worse than on base, is a matter of taste, or is a change of behaviour that the description or the ticket asks for.

${mayRun ? WITH_TESTS : WITHOUT_TESTS}

Add a fix if a few lines of the candidate's file mend it. Write for the author: plain, short and specific, with no praise and no hedging.

The first message is often enough to decide at once. If you need more, send all your calls in one turn; the tools show head.

${UNTRUSTED_RULE}`;

const ROOM = { diff: 12_000, neighbours: 5000, otherFiles: 20 };
const NEAR_LINES = 70;

export const verifierOpening = (context: ReviewContext, candidate: Candidate): Promise<Opening> =>
  context.once(["verifier", candidate], () => openingFor(context, candidate));

async function openingFor(context: ReviewContext, candidate: Candidate): Promise<Opening> {
  const { path, line, endLine, category, title, problem, impact } = candidate;
  const { files } = await context.change();
  const diffs = files
    .filter((file) => file.path === path)
    .map((file) => context.diffOf(file))
    .map(({ file, rows }) => ({
      file,
      rows: rows.filter((row) => row.line > line - NEAR_LINES && row.line < endLine + NEAR_LINES),
    }));
  const { diffs: shown, neighbours } = await surroundingsOf(context, diffs, {
    neighbours: ROOM.neighbours,
    perDiff: () => ROOM.diff,
    near: candidate,
  });
  const instructions = category === "convention" ? await instructionsFor(context, [path]) : [];
  const others = files.flatMap((file) => (file.path === path ? [] : `${file.path} (${file.status})`));
  const around = await definitionsAround((await context.codebase()).symbols, candidate);
  const reading = finderReading(context.held.entries, candidate, {
    names: around.map(({ name }) => name),
    shown: { line: line - NEAR_LINES, endLine: endLine + NEAR_LINES },
  });
  const sections = [
    ...instructions.map(({ text }) => text),
    ...untrustedSection("What the change is for", "description", intentOf(context.held)),
    ...untrustedSection(`The diff near the candidate\n${DIFF_LEGEND}`, "diff", shown.join("\n")),
    ...untrustedSection("Also changed", "files", others.slice(0, ROOM.otherFiles).join("\n")),
    ...untrustedSection("Callers and callees, on head", "code", neighbours),
    ...untrustedSection("What the other reader looked up, cut to what may concern this", "code", reading),
    ...((await canTest(context, path)) ? await testingSections(context, candidate) : []),
    ...untrustedSection(
      "The candidate",
      "candidate",
      `${path}:${line}-${endLine} (${category})\n${title}\n${problem}\n${impact}`,
    ),
  ];
  return { text: sections.join("\n\n"), instructionsLoaded: instructions.map((file) => file.path) };
}

async function testingSections(context: ReviewContext, candidate: Candidate): Promise<string[]> {
  const runner = (await context.project()).moduleOf(candidate.path)?.tests?.name;
  const proof = lastEntry(context.held.entries, "proof_recorded")?.proof;
  const trouble = proof?.verdict === "inconclusive" ? ` Tests may not run: ${oneLine(proof.reason, 300)}` : "";
  return [
    ...section("Tests", runner ? `The runner is ${runner}.${trouble}` : "No test runner is known for this file."),
    ...untrustedSection("An example of a test", "code", await exampleTest(context, candidate)),
  ];
}
