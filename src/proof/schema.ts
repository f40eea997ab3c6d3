import { z } from "zod";
import type { Proof } from "../domain/proof.js";

const list = <Item extends z.ZodType>(item: Item) => z.array(item).readonly();
const text = z.string();
const texts = list(text);
export const verificationSchema = z.object({ command: text, exitCode: z.int(), summary: text });
const findings = list(z.object({ subject: text, reason: text, detail: text.optional() }));
const tree = z.object({ commit: text, tree: text });

export const testCaseSchema = z.object({
  id: text,
  name: text,
  file: text.optional(),
  status: z.enum(["passed", "failed", "skipped"]),
  retried: z.boolean().optional(),
  failure: z
    .object({
      message: text,
      file: text.optional(),
      line: z.number().optional(),
      expected: text.optional(),
      actual: text.optional(),
    })
    .optional(),
});

/** For a proof that is read back from the store, and for the API's description. */
export const proofSchema = z.object({
  verdict: z.enum(["proven", "checked", "flagged", "failed", "inconclusive"]),
  reason: text,
  base: tree,
  head: tree,
  checks: list(
    z.object({
      name: z.enum(["fails_before_passes_after", "nothing_broke", "no_test_lost", "no_test_bent", "each_hunk_needed"]),
      outcome: z.enum(["passed", "failed", "not_run"]),
      summary: text,
    }),
  ),
  failToPass: texts,
  provesNothing: findings,
  broken: list(testCaseSchema),
  brokenCommands: findings,
  lost: findings,
  bent: findings,
  blockers: findings,
  alreadyFailing: texts,
  flaky: texts,
  hunks: list(
    z.object({
      path: text,
      line: z.int(),
      addedLines: z.int(),
      removedLines: z.int(),
      support: z.enum(["tested", "needed_to_load", "unnoticed", "comment_or_layout", "not_checked"]),
      tests: texts,
    }),
  ),
  notRun: texts,
  verification: list(verificationSchema),
  runs: list(
    verificationSchema.extend({
      tree: z.enum(["base", "base_with_new_tests", "head", "head_with_old_tests", "head_without_hunk"]),
      folder: text,
      durationMs: z.number(),
      reused: z.boolean(),
    }),
  ),
  repeat: text,
}) satisfies z.ZodType<Proof>;
