import type { Opening } from "../../agent/agent-types.js";
import { lastEntry } from "../../domain/journal.js";
import type { Finding } from "../../domain/review.js";
import { clipMiddle, oneLine } from "../../domain/text.js";
import { showDiff } from "../change/file-diff.js";
import { newsSince } from "../change/news.js";
import { roomForDiff } from "../change/scope.js";
import type { ReviewContext } from "../context.js";
import { undecided } from "../findings/earlier.js";
import { briefingOf, limitation, rechecksOf, scopeOf } from "../history.js";
import { MOST_CANDIDATES } from "../report-tool.js";
import { instructionsFor, lintSettingsFor } from "./conventions.js";
import { intentOf } from "./intent.js";
import { DIFF_LEGEND, section, UNTRUSTED_RULE, untrustedSection } from "./sections.js";
import { type Surroundings, surroundingsOf } from "./surroundings.js";

export const FINDER_PROMPT = `You review one change to a repository, and look for the faults that it brings in. A separate verifier tests each of your candidates, so name every fault for which you can describe a concrete input or sequence of events, and none for which you cannot. Most changes have none or one.

Read what is removed as closely as what is added. For each changed condition, call or order of steps, work out which inputs now behave differently than before, and whether the new behaviour is right for them. A guard, special case, cleanup or comment that disappears was usually there for a reason: find the case that it handled. Then check that the callers still get what they rely on.

Categories:
- correctness: a wrong result, crash, hang or leak, also for empty, negative, repeated or boundary input.
- security: injection, missing authorisation, exposed data, unsafe paths or deserialisation.
- concurrency: a race, deadlock, missing await or unsafe shared state.
- api_misuse: a call against the contract of a library or of this repository's own code.
- missing_tests: only for new, intricate logic with no test, in a repository that tests such code. Never for a small fix.
- convention: only a rule written in the repository's instructions. Quote it.

Severity: critical loses data or opens a hole; high breaks ordinary use; medium breaks an edge case; low is minor.

Not candidates: style, naming, wording, speed without a measure, anything that a linter, formatter or compiler reports, faults that the base has too, a fix that merely could go further, and a change of behaviour that the description or the ticket asks for. Where the purpose is not stated, judge by the callers, the documents and the tests.

The first message holds the diff, the callers and callees, and what the harness has already run. That is often enough to report at once. If you need more, send all your calls in one turn; the tools show head. End with report_candidates: at most ${MOST_CANDIDATES}, one for each cause.

${UNTRUSTED_RULE}`;

const NEIGHBOURS = { most: 14_000, share: 0.25 };
const MOST = { examples: 8, tests: 12, unread: 40, earlier: 20 };

/** The diffs and their surroundings, which do not depend on the proof. */
export function codeToRead(context: ReviewContext): Promise<Surroundings & { readonly isCut: boolean }> {
  const { paths, since } = scopeOf(context.held.entries);
  return context.once(["code", paths, since], async () => {
    const byPath = new Map((await context.change()).files.map((file) => [file.path, file]));
    const newsOf = await newsSince(context, since);
    const diffs = paths.flatMap((path) => {
      const file = byPath.get(path);
      return (file && newsOf(file)?.()) ?? [];
    });
    const room = await roomForDiff(context);
    const sizes = diffs.map((diff) => showDiff(diff).length);
    const total = sizes.reduce((sum, size) => sum + size, 0);
    const surroundings = await surroundingsOf(context, diffs, {
      neighbours: Math.min(NEIGHBOURS.most, room * NEIGHBOURS.share),
      perDiff: (plain) => (plain > room ? room / 2 : plain * Math.max(1, room / total)),
    });
    return { ...surroundings, isCut: (sizes[0] ?? 0) > room };
  });
}

export async function finderOpening(context: ReviewContext): Promise<Opening> {
  const { held } = context;
  const { paths, since } = scopeOf(held.entries);
  const { files } = await context.change();
  const { diffs: shown, neighbours, isCut } = await codeToRead(context);
  if (isCut) await held.append([limitation(`Only part of the diff of ${paths[0]} fitted the budget.`)]);

  const instructions = await instructionsFor(context, paths);
  const read = new Set(paths);
  const unread = files.flatMap(({ path, status }) => (read.has(path) ? [] : `${path} (${status})`));
  const title = since ? "The diff since the last review. Report only what this brings in" : "The diff";
  const sections = [
    ...instructions.map(({ text }) => text),
    ...section(
      "The project's linters. Leave their rules to them, but report any fault in behaviour",
      await lintSettingsFor(context, paths),
    ),
    ...untrustedSection("What the change is for", "description", intentOf(held)),
    ...untrustedSection(`${title}\n${DIFF_LEGEND}`, "diff", shown.join("\n\n")),
    ...untrustedSection("Also changed, and not shown", "files", unread.slice(0, MOST.unread).join("\n")),
    ...untrustedSection("Callers and callees, on head", "code", neighbours),
    ...untrustedSection("Related tests", "files", (await context.testsNear(paths)).slice(0, MOST.tests).join("\n")),
    ...untrustedSection("What the harness found, and reports itself", "checks", checksOf(context)),
    ...pastOf(context),
  ];
  return { text: sections.join("\n\n"), instructionsLoaded: instructions.map(({ path }) => path) };
}

function checksOf({ held: { entries } }: ReviewContext): string {
  const proof = lastEntry(entries, "proof_recorded")?.proof;
  const { findings = [], risks = [] } = lastEntry(entries, "checks_finished") ?? {};
  const lines = [
    ...(proof ? [`Tests: ${proof.verdict}. ${proof.reason}`, ...proof.notRun.slice(0, 1)] : []),
    ...findings.map(({ title, problem }) => `${title}: ${problem}`),
    ...risks,
  ];
  return clipMiddle(lines.join("\n"), 4000);
}

function pastOf({ held: { entries } }: ReviewContext): string[] {
  const { negativeExamples, quietCategories } = briefingOf(entries);
  const rechecks = rechecksOf(entries);
  const toJudge = undecided(rechecks);
  const stillOpen = rechecks.flatMap(({ state, finding }) =>
    state === "open" && !toJudge.includes(finding) ? finding : [],
  );
  const list = (findings: readonly Finding[]) =>
    findings
      .slice(0, MOST.earlier)
      .map(
        ({ fingerprint, path, line, title, problem }) =>
          `id ${fingerprint}, ${path}:${line}: ${title}. ${oneLine(problem, 400)}`,
      )
      .join("\n");
  const dismissed = negativeExamples
    .slice(0, MOST.examples)
    .map(
      ({ path, title, problem, reason }) =>
        `${path}: ${title}. ${oneLine(problem, 200)}${reason ? ` Answer: ${oneLine(reason, 200)}` : ""}`,
    );
  return [
    ...untrustedSection(
      "Earlier findings. Do not repeat them; list under `fixed` those that head has fixed",
      "findings",
      list(toJudge),
    ),
    ...untrustedSection("Earlier findings that are still open. Do not repeat them", "findings", list(stillOpen)),
    ...untrustedSection(
      "Comments that this repository's people dismissed. Make none like them",
      "comments",
      dismissed.join("\n"),
    ),
    ...section("Categories that are not wanted here", quietCategories.join(", ")),
  ];
}
