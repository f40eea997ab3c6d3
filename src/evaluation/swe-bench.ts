import { z } from "zod";
import { type Origin, validate } from "../config/document.js";
import type { Attempt, Evaluation, FixTask } from "../domain/evaluation.js";
import type { Ticket } from "../domain/ticket.js";
import { kindOf, mainLanguage } from "./labels.js";
import { commitId, NEEDS_A_TEST, taskId } from "./task-set.js";

function listInText(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** The original data sets keep these lists as JSON inside a string. */
const testIds = z.preprocess(listInText, z.array(z.string()).default([]));

const instances = z.array(
  z.object({
    instance_id: taskId,
    repo: z.string().trim().min(1),
    base_commit: commitId,
    problem_statement: z.string().trim().min(1),
    patch: z.string(),
    test_patch: z.string(),
    FAIL_TO_PASS: testIds.refine((ids) => ids.length > 0, NEEDS_A_TEST),
    PASS_TO_PASS: testIds,
  }),
);

const pathsIn = (patch: string): string[] =>
  Array.from(patch.matchAll(/^\+\+\+ b\/([^\t\r\n]+)/gm), ([, path = ""]) => path);

/** `hints_text` is left out: it holds what was said after the ticket was written. */
export function sweBenchTasks(
  rows: unknown,
  origin: Origin,
  ticketOf: (text: string, id: string) => Ticket,
): FixTask[] {
  return validate(instances, rows, origin).map((row) => {
    const ticket = ticketOf(row.problem_statement, row.instance_id);
    return {
      type: "fix",
      id: row.instance_id,
      repo: /^\w[\w.-]*\/[\w.-]+$/.test(row.repo) ? `https://github.com/${row.repo}` : row.repo,
      language: mainLanguage(pathsIn(row.patch)),
      kind: kindOf(ticket),
      base: row.base_commit,
      ticket,
      ticketFrom: "given",
      fix: { patch: row.patch, testPatch: row.test_patch },
      testFiles: pathsIn(row.test_patch),
      failToPass: row.FAIL_TO_PASS,
      passToPass: row.PASS_TO_PASS,
    };
  });
}

/** Such a note holds no content, and would make `git apply` refuse the whole patch. */
const withoutBinaryFiles = (diff: string): string =>
  diff
    .split(/^(?=diff --git )/m)
    .filter((section) => !/^Binary files .* differ$/m.test(section))
    .join("");

/** JSON Lines for SWE-bench's harness: each task's first attempt, with no patch if it would have published none. */
export function predictionsOf({ model = "none" }: Evaluation, attempts: readonly Attempt[]): string {
  return attempts
    .flatMap((attempt) => (attempt.type === "fix" && attempt.number === 1 ? attempt : []))
    .map(({ task, finalStatus, agent }) => ({
      instance_id: task.id,
      model_name_or_path: `pullwright+${model}`,
      model_patch: finalStatus === "ready_for_review" ? withoutBinaryFiles(agent.text) : "",
    }))
    .map((prediction) => `${JSON.stringify(prediction)}\n`)
    .join("");
}
