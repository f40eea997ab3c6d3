import { rootInstructions } from "../../codebase/instructions.js";
import type { AgentStop, GuidedStep } from "../../domain/agent-events.js";
import { clipMiddle, head, oneLine } from "../../domain/text.js";
import type { Ticket } from "../../domain/ticket.js";
import { visibleMarkdown } from "../../domain/visible-markdown.js";
import type { WorkingSet } from "../../domain/working-set.js";
import { ticketText } from "../ticket-text.js";
import { likelyPlaces, type Place, placesIn, type Sources, textOf } from "./places.js";
import { askForFix, askForPlace, askForTest, type Call, type Question, readCall, type Work } from "./questions.js";
import { failuresIn, lastArgument, type Move, type Story, succeeded } from "./story.js";
import { findTestSample, type TestSample } from "./test-sample.js";

const TRIES = 2;
const LONGEST = { ticket: 4000, instructions: 600, complaint: 300, note: 2000 };
const WAYS_ON = ["Can budget.attempts be raised, or a stronger model be used?"];

export type Direction = Question | { readonly step: GuidedStep; readonly calls: Call[] } | { readonly stop: AgentStop };

/** Chooses each step of a fix for a model that cannot: a place, a plan, a failing test, the fix, and the end. */
export interface Guide {
  opening(): Promise<{ readonly text: string; readonly instructionsLoaded: readonly string[] }>;
  next(story: Story): Promise<Direction>;
}

export interface Briefing extends Sources {
  readonly ticket: Ticket;
  readonly workingSet?: WorkingSet;
}

export function createGuide(briefing: Briefing): Guide {
  const { tree, ticket } = briefing;
  const samples = new Map<string, TestSample | undefined>();

  async function sampleFor(place: Place): Promise<TestSample | undefined> {
    const key = `${place.path}:${place.line}`;
    // A ticket about a failing test needs no other.
    if (!samples.has(key)) samples.set(key, ticket.failingTest ? undefined : await findTestSample(briefing, place));
    return samples.get(key);
  }

  return {
    async opening() {
      const paths = (await rootInstructions(tree)).map(({ path }) => path);
      const rules = await Promise.all(paths.map(async (path) => visibleMarkdown(await textOf(tree, path)).trim()));
      const sections = [
        ...rules.map((text) => `The project's rules:\n${head(text, LONGEST.instructions)}`),
        `The ticket:\n${ticketText(ticket, LONGEST.ticket)}`,
      ];
      return { text: sections.join("\n\n"), instructionsLoaded: paths };
    },

    async next(story) {
      const place = await chosenPlace(briefing, story);
      if (!place) return choosePlace(briefing, story);
      const sample = await sampleFor(place);
      if (!sample && !ticket.failingTest) return outOfReach("It found no test to imitate.");
      const tests = sample ? [sample.home] : [];
      const planning = story.moves.findLast(({ step }) => step === "plan");
      if (!planning || !succeeded(planning))
        return tryAgain(story, "plan", "plan the change", () => plan(place, tests));
      const workAt = (step: GuidedStep, complaint?: string): Work => ({
        title: ticket.title,
        place,
        sample,
        complaint,
        again: story.moves.some((move) => move.step === step),
        written: lastArgument(story, step, "new") as string | undefined,
      });
      const failing = failuresIn(story.moves.findLast(({ step }) => step === "test"));
      if (sample && !failing?.length) {
        return tryAgain(story, "test", "write a test that fails as the ticket describes", (complaint) =>
          askForTest(workAt("test", complaint), sample),
        );
      }
      if (isReady(story.recent.at(-1), failing)) return finish(ticket, place, tests);
      return tryAgain(story, "fix", "write a fix that passes the test", (complaint) =>
        askForFix(workAt("fix", complaint)),
      );
    },
  };
}

function plan({ name, path }: Place, tests: readonly string[]): Direction {
  const input = { summary: `The ticket points to \`${name}\` in ${path}.`, files: [...new Set([path, ...tests])] };
  return { step: "plan", calls: [{ name: "plan", input }] };
}

async function chosenPlace(sources: Sources, story: Story): Promise<Place | undefined> {
  const [path, line] = [lastArgument(story, "place", "path"), lastArgument(story, "place", "offset")];
  return typeof path === "string" ? (await placesIn(sources, path)).find((place) => place.line === line) : undefined;
}

async function choosePlace(briefing: Briefing, story: Story): Promise<Direction> {
  const { workingSet, ticket } = briefing;
  const places = workingSet ? await likelyPlaces(briefing, workingSet, `${ticket.title}\n${ticket.body}`) : [];
  const [first, second] = places;
  if (!first) return outOfReach("The index found no function near the ticket that is short enough to rewrite.");
  return tryAgain(story, "place", "choose a function", () =>
    second ? askForPlace(places) : { step: "place", calls: [readCall(first)] },
  );
}

function outOfReach(why: string): Direction {
  const reason = `A small model is led to rewrite one function, and to test it as its neighbours are tested. ${why}`;
  return { stop: { cause: "scope", reason, questions: ["Can a stronger model be used?"] } };
}

/** Tests that failed before the fix and still do are for the proof to judge. */
function isReady(last: Move | undefined, before: readonly string[] = []): boolean {
  if (last?.step === "finish") return succeeded(last);
  const after = last?.step === "fix" ? failuresIn(last) : undefined;
  if (!after) return false;
  return after.length === 0 || (after.length < before.length && after.every((test) => before.includes(test)));
}

function finish({ title }: Ticket, { name, path }: Place, tests: readonly string[]): Direction {
  const test = tests.map((file) => ` and wrote a test in ${file}`).join("");
  const input = {
    title: oneLine(title, 70),
    summary: `A small model rewrote \`${name}\` in ${path}${test}.`,
    risks: ["The model saw only that definition, so check its callers, and that the test asks for the right result."],
  };
  return { step: "finish", calls: [{ name: "finish", input }] };
}

function tryAgain(story: Story, step: GuidedStep, aim: string, ask: (complaint?: string) => Direction): Direction {
  const tries = story.recent.filter((move) => move.step === step).length;
  const last = story.recent.at(-1);
  const complaint = tries > 0 && last ? complaintAbout(last) : undefined;
  if (tries < TRIES) return ask(complaint ?? (last ? undefined : story.note && clipMiddle(story.note, LONGEST.note)));
  const reason = `The model could not ${aim} in ${TRIES} tries. ${oneLine(complaint ?? "", 300)}`;
  return { stop: { cause: "stuck", reason, questions: WAYS_ON } };
}

function complaintAbout({ step, results }: Move): string {
  const setback = results.find(({ activity }) => activity.result !== "success");
  // The command and the places tell a model that sees one definition nothing.
  const output = setback?.name === "run_tests" ? setback.output.replace(/^.*\n\n|\n +at .*/g, "") : setback?.output;
  if (output) return `That did not work:\n${head(output, LONGEST.complaint)}`;
  if (results.length === 0) return `That changed nothing${step === "fix" ? ", so the bug is still there" : ""}.`;
  return step === "test" ? "That test passes with the bug in place, so it does not show it." : "That did not work.";
}
