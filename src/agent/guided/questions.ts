import type { GuidedStep } from "../../domain/agent-events.js";
import type { AnswerForm } from "../../domain/answer-form.js";
import { codeBlock } from "../../domain/code-block.js";
import type { ToolCall } from "../../domain/conversation.js";
import { oneLine } from "../../domain/text.js";
import { type BlockForm, blockIn, codeIn, formLike, languageOf } from "./blocks.js";
import type { Place } from "./places.js";
import type { TestSample } from "./test-sample.js";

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
const TEST_LINES = 8;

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

export function askForCause(place: Place, files: readonly string[]): Question {
  return {
    step: "cause",
    text: `The code, in ${place.path}:\n${shown(place.text, place.path)}\n\nIn one short sentence, what is wrong in this code?`,
    form: { kind: "sentence" },
    maxOutputTokens: 100,
    callsFor: (answer) => (answer.trim() ? [{ name: "plan", input: { summary: oneLine(answer, 400), files } }] : []),
  };
}

/** `written` is what the last try left in place of the sample. */
export function askForTest(
  place: Place,
  sample: TestSample,
  written: string | undefined,
  complaint?: string,
): Question {
  const { path, home, header, text, start } = sample;
  const wish = `It checks that ${place.name} gives the correct result for the example in the ticket.`;
  if (home !== path) {
    const request = `Write a new test file, ${home}, with its imports and one short test. ${wish}`;
    return {
      step: "test",
      text: `${complaint ?? `${path} begins:\n${shown(`${header}\n\n${text}`, path)}`}\n\n${request}`,
      form: { kind: "file", language: languageOf(home) },
      maxOutputTokens: 500,
      callsFor: (answer) => [
        { name: "write_file", input: { path: home, content: `${codeIn(answer)}\n` } },
        runTests([home]),
      ],
    };
  }
  const form = formLike(text, start, path, TEST_LINES);
  const gap = /^(?:async )?def /.test(start) ? "\n\n\n" : "\n\n";
  return {
    step: "test",
    text: `${complaint ?? `An existing test:\n${shown(text, path)}`}\n\nWrite one new short test with a new name. ${wish}`,
    form,
    maxOutputTokens: 250,
    callsFor(answer) {
      const test = blockIn(answer, form);
      return test ? edit(path, written ?? text, text + gap + test, [path]) : [];
    },
  };
}

/** `written` is what the last try left in place of the definition. */
export function askForFix(place: Place, tests: readonly string[], written = place.text, complaint?: string): Question {
  const form = definitionForm(place);
  return {
    step: "fix",
    text: `${complaint ? `${complaint}\n\n` : ""}Write the corrected code of ${place.name}, so that it does what the ticket asks.`,
    form,
    maxOutputTokens: 150 + Math.ceil(place.text.length / 2),
    callsFor(answer) {
      const code = blockIn(answer, form);
      return code ? edit(place.path, written, code, tests) : [];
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
  return formLike(text, start, path, 2 * lines.length + TEST_LINES);
}
