import { z } from "zod";
import { type Origin, validate } from "../config/document.js";
import { PullwrightError } from "../domain/errors.js";
import { TASK_SET_VERSION, type Task } from "../domain/evaluation.js";
import { visibleMarkdown } from "../domain/visible-markdown.js";

export const commitId = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/, "Give a commit's full id");
export const taskId = z
  .string()
  .trim()
  .regex(/^[^\p{Cc}]{1,200}$/u, "Give up to 200 characters on one line");

export const NEEDS_A_TEST = "Without a test that fails before the fix, doing nothing would pass";

const word = z.string().trim().toLowerCase().min(1).max(100);
const names = z.array(z.string().min(1)).default([]);
/** A set may be edited by hand, so its tickets are read as any other is. */
const visible = z.string().transform((text) => visibleMarkdown(text).trim().toWellFormed());
const line = z.int().positive();

export const ticketSchema = z.strictObject({
  source: z.enum(["issue", "pr_review", "failing_test", "security_finding", "user_request"]).default("issue"),
  title: visible.pipe(z.string().min(1)),
  body: visible.default(""),
  reference: z.string().optional(),
  acceptanceCriteria: z.array(visible).default([]),
  allowedPaths: names,
  forbiddenPaths: names,
  location: z.strictObject({ path: z.string(), line: line.optional(), snippet: z.string().optional() }).optional(),
  finding: z.strictObject({ tool: z.string(), rule: z.string() }).optional(),
  failingTest: z.string().optional(),
});

const common = z.strictObject({
  id: taskId,
  repo: z.string().trim().min(1),
  language: word.default("unknown"),
  kind: word.default("other"),
  base: commitId,
  ticket: ticketSchema,
  ticketFrom: z.enum(["tracker", "commit_message", "given"]).default("given"),
});

const taskSchema = z.discriminatedUnion("type", [
  common.extend({
    type: z.literal("fix"),
    fix: z.union([z.strictObject({ commit: commitId }), z.strictObject({ patch: z.string(), testPatch: z.string() })]),
    testFiles: names,
    failToPass: z.array(z.string().min(1)).min(1, NEEDS_A_TEST),
    passToPass: names,
  }),
  common.extend({
    type: z.literal("review"),
    head: commitId,
    bugs: z.array(z.strictObject({ path: z.string().min(1), line, endLine: line })),
    fixedBy: commitId.optional(),
  }),
  common.extend({ type: z.literal("negative"), why: z.string() }),
]);

export const taskSetSchema = z.strictObject({ version: z.literal(TASK_SET_VERSION), tasks: z.array(taskSchema) });

export function tasksIn(document: Readonly<Record<string, unknown>>, origin: Origin): Task[] {
  if (typeof document.version === "number" && document.version > TASK_SET_VERSION) {
    throw new PullwrightError("usage", `${origin.name} was written by a newer Pullwright.`, "Upgrade Pullwright.");
  }
  return validate(taskSetSchema, document, origin).tasks;
}

export function refuseRepeatedIds(tasks: readonly Task[], origin: Origin): void {
  const seen = new Set<string>();
  for (const { id } of tasks) {
    if (seen.has(id))
      throw new PullwrightError("usage", `${origin.name} has the task ${id} twice.`, "Keep one of them.");
    seen.add(id);
  }
}
