import type { GuidedStep } from "../../domain/agent-events.js";
import type { AnswerForm } from "../../domain/answer-form.js";
import { codeBlock } from "../../domain/code-block.js";
import type { ToolCall } from "../../domain/conversation.js";
import { type BlockForm, blockIn, codeIn, formLike, languageOf } from "./blocks.js";
import type { Place } from "./places.js";
import { newTestForm, type TestSample } from "./test-sample.js";

export type Call = Omit<ToolCall, "id">;

/** Asks for the one argument of a tool that the harness cannot fill in. */
export interface Question {
  readonly step: GuidedStep;
  readonly text: string;
  readonly form: AnswerForm;
  readonly maxOutputTokens: number;
  /** None if the answer is of no use. */
  callsFor(answer: string): Call[];
}

const SHOWN_LINES = 12;
const SPARE_LINES = 6;

const shown = (code: string, path: string): string => codeBlock(code, languageOf(path));
const runTests = (files: readonly string[]): Call => ({ name: "run_tests", input: { files } });

export const readCall = ({ path, line, endLine }: Place): Call => ({
  name: "read_file",
  input: { path, offset: line, limit: endLine - line + 1 },
});

export function askForPlace(places: readonly Place[]): Question {
  const options = places.map(({ name, path, line }) => `${name} (${path}:${line})`);
  const listed = places.map(
    ({ text, path }, index) => `${options[index]}\n${shown(text.split("\n").slice(0, SHOWN_LINES).join("\n"), path)}`,
  );
  return {
    step: "place",
    text: `${listed.join("\n\n")}\n\nWhich one has the bug? Answer with one of: ${options.join(", ")}`,
    form: { kind: "choice", options },
    maxOutputTokens: 100,
    callsFor(answer) {
      const exact = places[options.findIndex((option) => answer.includes(option))];
      const chosen = exact ?? places.find(({ name }) => answer.includes(name));
      return chosen ? [readCall(chosen)] : [];
    },
  };
}

/** What is worked on, and how the last try at a step went. */
export interface Work {
  readonly title: string;
  readonly place: Place;
  readonly sample?: TestSample;
  /** The model has been asked for this step before. */
  readonly again: boolean;
  readonly complaint?: string;
  /** What the last try left in place of the sample or the definition. */
  readonly written?: string;
}

/** Each step begins with the same material, which the server then reads only once. */
function questionText({ place, sample, again, complaint }: Work, request: string): string {
  const test = sample && (sample.home === sample.path ? sample.text : `${sample.header}\n\n${sample.text}`);
  const material = [
    sample && test && `A test in ${sample.path}:\n${shown(test, sample.path)}`,
    `The code with the bug, in ${place.path}:\n${shown(place.text, place.path)}`,
  ];
  return [...(again ? [] : material), complaint, request].filter(Boolean).join("\n\n");
}

export function askForTest(work: Work, sample: TestSample): Question {
  const { path, home, text, start } = sample;
  const wish = "that expects the correct result for the ticket's example.";
  if (home !== path) {
    return {
      step: "test",
      text: questionText(work, `Write a new file, ${home}, with its imports and one short test ${wish}`),
      form: { kind: "file", language: languageOf(home) },
      maxOutputTokens: 500,
      callsFor: (answer) => [
        { name: "write_file", input: { path: home, content: `${codeIn(answer)}\n` } },
        runTests([home]),
      ],
    };
  }
  const form = newTestForm(sample, work.title);
  const gap = /^(?:async )?def /.test(start) ? "\n\n\n" : "\n\n";
  return {
    step: "test",
    text: questionText(work, `Write one new test ${wish}`),
    form,
    maxOutputTokens: 100 + Math.ceil(text.length / 2),
    callsFor(answer) {
      const test = blockIn(answer, start);
      return test ? edit(path, work.written ?? text, text + gap + test, [path]) : [];
    },
  };
}

export function askForFix(work: Work): Question {
  const { place, sample, written = place.text } = work;
  const form = definitionForm(place);
  return {
    step: "fix",
    text: questionText(work, `Rewrite ${place.name} without the bug, so that it does what the ticket asks.`),
    form,
    maxOutputTokens: 100 + Math.ceil(place.text.length / 2),
    callsFor(answer) {
      const code = blockIn(answer, form.start);
      return code ? edit(place.path, written, code, sample ? [sample.home] : []) : [];
    },
  };
}

function edit(path: string, old: string, text: string, tests: readonly string[]): Call[] {
  return old === text ? [] : [{ name: "edit_file", input: { path, old, new: text } }, runTests(tests)];
}

/** All up to its name stays, decorators and modifiers included. Its parameters may change. */
function definitionForm({ text, name, path }: Place): BlockForm {
  const lines = text.split("\n");
  const heading = Math.max(
    0,
    lines.findIndex((line) => line.includes(name) && !/^\s*(?:@|#|\/[/*]|\*)/.test(line)),
  );
  const line = lines[heading] ?? "";
  const end = line.includes(`${name}(`) ? line.indexOf(`${name}(`) : line.indexOf(name);
  const start = [...lines.slice(0, heading), line.slice(0, end + name.length)].join("\n");
  return formLike(text, start, path, 2 * lines.length + SPARE_LINES);
}
