import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isRecord } from "../../../src/config/document.js";
import type { Launch } from "../../support/command-line.js";
import { startUi } from "../../support/served.js";
import { callEach, type Ending } from "../calls.js";
import { STAGE } from "./stage.js";

/** A command, with the file that it also writes, or the path of a route. None of them does new work. */
export type Question = { readonly args: string[]; readonly file?: string } | { readonly route: string };

/** The content of a state's answers.json. */
export interface Answers {
  /** The ids of the runs that can go on. */
  readonly unfinished: { readonly waiting: string; readonly interrupted: string };
  readonly asked: readonly { readonly question: Question; readonly answer: unknown }[];
}

export async function ask(questions: readonly Question[], launch: Launch): Promise<Answers["asked"]> {
  const commands = questions.filter((question) => "args" in question);
  const endings = await callEach(
    commands.map(({ args }) => args),
    launch,
  );
  const ui = await startUi(launch);
  const asked = questions.map(async (question) => ({
    question,
    answer:
      "route" in question
        ? await (await fetch(ui.url + question.route)).json()
        : answerOf(question, endings[commands.indexOf(question)]),
  }));
  return Promise.all(asked).finally(ui.stop);
}

function answerOf({ args, file }: Extract<Question, { args: unknown }>, ending?: Ending) {
  const form = args.includes("--json") ? "json" : args.includes("csv") ? "csv" : "jsonl";
  const written = file && parse(readFileSync(join(STAGE, file), "utf8"), file.endsWith(".jsonl") ? "jsonl" : "json");
  return { code: ending?.code, printed: parse(ending?.stdout ?? "", form), written };
}

function parse(text: string, form: "json" | "jsonl" | "csv"): unknown {
  if (form === "json") return JSON.parse(text);
  const lines = (form === "csv" ? text.match(/(?:"[^"]*"|[^"\n])+/g) : text.match(/.+/g)) ?? [];
  if (form === "jsonl") return lines.map((line) => JSON.parse(line));
  // As an object, a row may gain columns at its end.
  return lines.map((line) => ({ ...line.trim().match(/(?<=^|,)(?:"[^"]*"|[^",])*/g) }));
}

/** These depend on the time of asking. */
const AGEING = ["categories", "interrupted"];

/**
 * Where `now` lacks something of `was`. Objects may gain fields, and a null a value. A sentence may be reworded,
 * unless it is in `stored`, the text of the database.
 */
export function lossesIn(was: unknown, now: unknown, stored: string, path = ""): string[] {
  if (was === null && now !== undefined) return [];
  if (Array.isArray(was) && Array.isArray(now)) {
    if (was.length !== now.length) return [`${path} has ${now.length} items, not ${was.length}`];
    return was.flatMap((item, index) => lossesIn(item, now[index], stored, `${path}[${index}]`));
  }
  if (isRecord(was) && isRecord(now)) {
    const keys = Object.keys(was).filter((key) => !(AGEING.includes(key) && key in now));
    return keys.flatMap((key) => lossesIn(was[key], now[key], stored, `${path}.${key}`));
  }
  const isReworded = typeof was === "string" && typeof now === "string" && was !== now && isWording(was, stored);
  return was === now || isReworded ? [] : [`${path} is ${JSON.stringify(now)}, not ${JSON.stringify(was)}`];
}

const isWording = (text: string, stored: string): boolean =>
  text.includes(" ") && !/^(diff --git|")/.test(text) && !stored.includes(JSON.stringify(text).slice(1, -1));
