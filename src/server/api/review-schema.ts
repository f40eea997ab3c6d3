import { z } from "zod";
import { CATEGORIES, type Review, SEVERITIES } from "../../domain/review.js";
import { proofSchema } from "../../proof/schema.js";

const list = <Item extends z.ZodType>(item: Item) => z.array(item).readonly();
const text = z.string();
const texts = list(text);

const finding = z
  .object({
    fingerprint: text,
    path: text,
    line: z.int(),
    endLine: z.int(),
    snippet: text,
    category: z.enum(CATEGORIES),
    severity: z.enum(SEVERITIES),
    title: text,
    problem: text,
    impact: text,
    howToCheck: text,
    advisory: z.boolean(),
    evidence: z.enum(["reproduced", "deterministic", "reasoned"]),
    expectation: z
      .object({
        source: z.enum(["caller", "document", "ticket"]),
        path: text.optional(),
        line: z.int().optional(),
        quote: text,
      })
      .optional(),
    test: z
      .object({
        path: text,
        content: text,
        command: text,
        failing: texts,
        failure: text,
        onBase: z.enum(["passed", "absent"]),
      })
      .optional(),
    suggestion: z.object({ line: z.int(), endLine: z.int(), replacement: text, tested: z.boolean() }).optional(),
    brokenTests: list(z.object({ id: text, file: text.optional() })).optional(),
  })
  .meta({ id: "Finding" });

export const reviewSchema = z
  .object({
    status: z.enum(["reviewed", "skipped", "failed"]),
    summary: text,
    findings: list(finding),
    earlier: list(z.object({ finding, state: z.enum(["fixed", "open"]), reason: text })),
    risks: texts,
    proof: proofSchema.pick({ verdict: true, reason: true }).nullable(),
    split: list(z.object({ title: text, paths: texts })),
    leftOut: list(
      z.object({ path: text, reason: z.enum(["documentation", "lockfile", "generated", "binary", "budget"]) }),
    ),
    notes: texts,
    base: text,
    head: text,
    since: text.nullable(),
  })
  .meta({ id: "Review" }) satisfies z.ZodType<Review>;
