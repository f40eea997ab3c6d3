import { z } from "zod";
import { keyOf } from "../domain/digest.js";
import type { ModuleReadiness, Proof } from "../domain/proof.js";
import type { TestRun } from "../domain/test-run.js";
import type { ResultCache } from "../ports/cache.js";
import { proofSchema, testCaseSchema } from "./schema.js";

/** Raise it when a rule changes, so that no verdict outlives the rules that gave it. */
const RULES_VERSION = 3;

const text = z.string();

const testRun: z.ZodType<TestRun> = z.object({
  command: text,
  state: z.enum(["complete", "exit_code_only"]),
  tests: z.array(testCaseSchema),
  loadErrors: z.array(z.object({ file: text.optional(), message: text })),
  exitCode: z.number(),
  output: text,
  durationMs: z.number(),
});

const proof: z.ZodType<Proof> = proofSchema.extend({ verdict: proofSchema.shape.verdict.exclude(["inconclusive"]) });

const readiness: z.ZodType<ModuleReadiness> = z.object({
  folder: text,
  toolchain: text,
  status: z.enum(["ready", "no_tests", "no_runner"]),
  detail: text,
});

/** One kind of stored result. Its schema admits only conclusive ones, so no other is ever stored or reused. */
interface Shelf<T> {
  get(key: readonly unknown[]): Promise<T | undefined>;
  put(key: readonly unknown[], value: T): Promise<void>;
  forget(key: readonly unknown[]): Promise<void>;
}

export interface StoredResults {
  readonly runs: Shelf<TestRun>;
  /** The seconds that a run is known to outlast. */
  readonly outlasted: Shelf<number>;
  readonly proofs: Shelf<Proof>;
  readonly readiness: Shelf<ModuleReadiness>;
}

/** `scope` is what results are never shared across: the repository and the trust level. */
export function storedResults(cache: ResultCache, scope: readonly string[]): StoredResults {
  function shelf<T>(kind: string, schema: z.ZodType<T>): Shelf<T> {
    const name = (key: readonly unknown[]) => `${kind}-${keyOf(RULES_VERSION, scope, key)}`;
    return {
      get: async (key) => schema.safeParse(await cache.get(name(key))).data,
      put: (key, value) => cache.put(name(key), schema.safeParse(value).data ?? null),
      forget: (key) => cache.put(name(key), null),
    };
  }
  return {
    runs: shelf("run", testRun),
    outlasted: shelf("outlasted", z.number()),
    proofs: shelf("proof", proof),
    readiness: shelf("readiness", readiness),
  };
}
