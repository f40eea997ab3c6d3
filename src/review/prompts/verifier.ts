import { posix } from "node:path";
import type { Opening } from "../../agent/agent-types.js";
import { numberLines } from "../../codebase/line-window.js";
import { lastEntry } from "../../domain/journal.js";
import type { Candidate } from "../../domain/review-events.js";
import { oneLine } from "../../domain/text.js";
import { diffOf } from "../change/file-diff.js";
import type { ReviewContext } from "../context.js";
import { linesOf } from "../findings/place.js";
import { canTest } from "../verifying/trial-run.js";
import { instructionsFor } from "./conventions.js";
import { intentOf } from "./intent.js";
import { DIFF_LEGEND, section, UNTRUSTED_RULE, untrustedSection } from "./sections.js";
import { surroundingsOf } from "./surroundings.js";

const WITH_TESTS = `If it is real, call confirm with a test whenever one can show it. You do not run the test; the harness does, on head and on base.
- It is one small new file, named and placed like the example, that uses the code as a caller would. It must stand alone: in Go, only its package's helpers are there, and its names must be new.
- It must fail on head by an assertion or by the fault itself, and pass on base unless the code is new. A test that does not load, or reads source as text, shows nothing. Give a hang a short timeout.
- Its expectation must come from a caller (an existing test is one), a document (a comment or docstring is one, even if the change removes it) or the ticket. Quote that word for word; the harness looks it up. That base behaved otherwise is not enough.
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
const EXAMPLE = { startLines: 40, useLines: 24, characters: 1800 };
const NEAR_LINES = 70;

export async function verifierOpening(context: ReviewContext, candidate: Candidate): Promise<Opening> {
  const { path, line, endLine, category, title, problem, impact } = candidate;
  const { files } = await context.change();
  const diffs = files
    .filter((file) => file.path === path)
    .map((file) => diffOf(file))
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
  const sections = [
    ...instructions.map(({ text }) => text),
    ...untrustedSection("What the change is for", "description", intentOf(context.held)),
    ...untrustedSection(`The diff near the candidate\n${DIFF_LEGEND}`, "diff", shown.join("\n")),
    ...untrustedSection("Also changed", "files", others.slice(0, ROOM.otherFiles).join("\n")),
    ...untrustedSection("Callers and callees, on head", "code", neighbours),
    ...((await canTest(context, path)) ? await testingSections(context, candidate) : []),
    ...untrustedSection(
      "The candidate",
      "candidate",
      `${path}:${line}-${endLine} (${category})\n${title}\n${problem}\n${impact}`,
    ),
  ];
  return { text: sections.join("\n\n"), instructionsLoaded: instructions.map((file) => file.path) };
}

/** How tests are written here: the start of the nearest test file, and a place where it uses the suspected code. */
async function testingSections(context: ReviewContext, candidate: Candidate): Promise<string[]> {
  const { head } = await context.change();
  const project = await context.project();
  const module = project.moduleOf(candidate.path);
  const outline = await (await context.codebase()).symbols.outline(candidate.path);
  const names = outline.flatMap(({ name, line, endLine }) =>
    line <= candidate.line && candidate.line <= endLine ? name : [],
  );
  const stem = posix.parse(candidate.path).name.toLowerCase();

  const near = (await context.testsNear([candidate.path])).filter((path) => project.roleOf(path) === "test");
  const any =
    near.length > 0
      ? []
      : [...(await head.entries()).keys()].filter(
          (path) => project.roleOf(path) === "test" && project.moduleOf(path) === module,
        );
  const examples = await Promise.all(
    [...near, ...any].slice(0, 40).map(async (path) => {
      const lines = await linesOf(head, path);
      const use = lines.findIndex(
        (text, at) => at >= EXAMPLE.startLines && names.some((name) => text.includes(`${name}(`)),
      );
      return {
        path,
        lines,
        use,
        fit: 2 * Number(posix.basename(path).toLowerCase().includes(stem)) + Number(use >= 0),
      };
    }),
  );
  const [best] = examples.sort((first, second) => second.fit - first.fit);
  const show = (first: number, lines: number) =>
    numberLines(best?.lines ?? [], { first, lines, characters: EXAMPLE.characters }).text;
  const use =
    best && best.use >= 0 ? `\n...\n${show(Math.max(EXAMPLE.startLines + 1, best.use - 8), EXAMPLE.useLines)}` : "";

  const proof = lastEntry(context.held.entries, "proof_recorded")?.proof;
  const trouble = proof?.verdict === "inconclusive" ? ` Tests may not run: ${oneLine(proof.reason, 300)}` : "";
  return [
    ...section(
      "Tests",
      module?.tests ? `The runner is ${module.tests.name}.${trouble}` : "No test runner is known for this file.",
    ),
    ...untrustedSection(
      "An example of a test",
      "code",
      best ? `## ${best.path}\n${show(1, EXAMPLE.startLines)}${use}` : "",
    ),
  ];
}
