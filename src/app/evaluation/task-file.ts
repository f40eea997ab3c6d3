import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { isRecord, type Origin, parseYaml } from "../../config/document.js";
import { explain, PullwrightError } from "../../domain/errors.js";
import { TASK_SET_VERSION, type Task, type TaskSet } from "../../domain/evaluation.js";
import { decodeText } from "../../domain/text.js";
import type { Ticket } from "../../domain/ticket.js";
import { sweBenchTasks } from "../../evaluation/swe-bench.js";
import { refuseRepeatedIds, tasksIn } from "../../evaluation/task-set.js";
import { parseTicket } from "../../fix/tickets/written.js";
import { absoluteLocation } from "../repositories/origin.js";

const MB = 1024 * 1024;
const MOST_BYTES = { json: 400 * MB, yaml: 4 * MB };
const CURE = "docs/evaluation.md describes task sets and SWE-bench's format.";

/** As fields, so that front matter or braces in the text set nothing. */
export function ticketOfText(fields: Partial<Ticket> & { readonly body: string }, name: string): Ticket {
  return parseTicket(Buffer.from(JSON.stringify(fields)), { name, source: "issue" });
}

/** Reads a task set as JSON or YAML, or SWE-bench's instances as JSON or JSON Lines. */
export async function readTaskFile(file: string): Promise<Task[]> {
  const origin: Origin = { name: file, kind: "usage", cure: CURE };
  const document = parse(decodeText(await readBounded(file)).trim(), origin);
  const tasks =
    isRecord(document) && !("instance_id" in document)
      ? tasksIn(document, origin)
      : sweBenchTasks([document].flat(), origin, (body, id) => ticketOfText({ body }, `The ticket of ${id}`));
  refuseRepeatedIds(tasks, origin);
  return tasks.map((task) => ({ ...task, repo: absoluteLocation(task.repo, dirname(file)) }));
}

async function readBounded(file: string): Promise<Buffer> {
  try {
    const status = await stat(file);
    if (!status.isFile()) throw new Error("It is not a file.");
    if (status.size > MOST_BYTES.json) throw new Error(`It is larger than ${MOST_BYTES.json / MB} MB.`);
    return await readFile(file);
  } catch (error) {
    const cure = "Name a file that `pullwright eval mine` wrote, or one in SWE-bench's format.";
    throw new PullwrightError("usage", `The task set ${file} cannot be read: ${explain(error)}`, cure);
  }
}

function parse(text: string, origin: Origin): unknown {
  const refuse = (problem: string) => new PullwrightError("usage", `${origin.name} ${problem}`, origin.cure);
  if (text.includes("\0")) throw refuse("is not text. Export a Parquet file as JSON Lines first.");
  if (!/^[{[]/.test(text)) {
    if (text.length > MOST_BYTES.yaml) throw refuse(`is over ${MOST_BYTES.yaml / MB} MB, and so must be JSON.`);
    return parseYaml(text, origin);
  }
  const json = (part: string, place: string): unknown => {
    try {
      return JSON.parse(part);
    } catch (error) {
      throw refuse(`is not valid JSON${place}: ${explain(error)}`);
    }
  };
  const lines = text.split("\n");
  const isLines = lines.length > 1 && /^\{.*\}$/s.test(lines[0]?.trim() ?? "");
  return isLines
    ? lines.flatMap((line, at) => (line.trim() ? [json(line, ` on line ${at + 1}`)] : []))
    : json(text, "");
}

/** The tasks of a file that is about to be written again, which would lose what only another format holds. */
export async function tasksToKeep(file: string): Promise<Task[]> {
  if (!existsSync(file)) return [];
  const text = decodeText(await readBounded(file)).trim();
  if (/^\{\s*"(?:version|tasks)"/.test(text)) return readTaskFile(file);
  if (text === "") return [];
  throw new PullwrightError("usage", `${file} exists, and is not a task set in JSON.`, "Give --out another file.");
}

/** The file is whole at every moment, so an interruption loses nothing. */
export async function replaceFile(file: string, content: string): Promise<void> {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, content);
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    const cause = explain(error).replaceAll(draft, file);
    throw new PullwrightError("usage", `${file} cannot be written: ${cause}`, "Name a file in a writable folder.");
  }
}

export function writeTaskFile(file: string, tasks: readonly Task[]): Promise<void> {
  const set: TaskSet = { version: TASK_SET_VERSION, tasks };
  return replaceFile(file, `${JSON.stringify(set, null, 2)}\n`);
}
