import { z } from "zod";
import type { FixTask } from "../../domain/evaluation.js";
import type { Proof, Verdict } from "../../domain/proof.js";
import type { Prover } from "../../proof/prover.js";
import { type Answer, type Ground, passedIn, readAnswer, runHiddenTests } from "../hidden-tests.js";
import { mainLanguage } from "../labels.js";
import { type Drop, sourcePaths } from "./candidates.js";

const ids = z.array(z.string());

/** As it is stored, so that mining again runs nothing twice. */
export const validationSchema = z.union([
  z.object({ language: z.string(), testFiles: ids, failToPass: ids, passToPass: ids }),
  z.object({ reason: z.enum(["proves_nothing", "tests_changed", "breaks", "flaky"]), detail: z.string().optional() }),
]);

export type Validation = Pick<FixTask, "language" | "testFiles" | "failToPass" | "passToPass"> | Drop;

const REASONS: Readonly<Record<Exclude<Verdict, "proven">, Drop["reason"]>> = {
  checked: "proves_nothing",
  flagged: "tests_changed",
  failed: "breaks",
  inconclusive: "environment",
};

/** Proves the person's fix as `verify` does, then sees that grading too tells it from doing nothing. */
export async function validateFix(
  ground: Ground,
  prover: Prover,
  fix: FixTask["fix"],
  onProgress: (text: string) => void,
): Promise<Validation> {
  const answer = await readAnswer(ground, fix);
  const head = "commit" in fix ? fix.commit : await commitOf(ground, answer.tree);
  // Lint and types can take longer than the tests, and grading never asks for them.
  const proof = await prover.prove({ head, testsOnly: true, signal: ground.signal, onProgress });
  if (proof.verdict !== "proven") return { reason: REASONS[proof.verdict], detail: proof.reason };

  onProgress("Running the hidden tests with and without the fix");
  const own = answer.files.filter(({ role, after }) => role === "test" && after !== undefined).map(({ path }) => path);
  const narrow = await hiddenTestsIn(ground, answer, proof, own);
  // A changed fixture can make a test fail in a file that the fix leaves alone.
  const tests = narrow ?? (own.length > 0 ? await hiddenTestsIn(ground, answer, proof, []) : undefined);
  return tests ? { language: mainLanguage(sourcePaths(answer.files)), ...tests } : { reason: "flaky" };
}

/** A test that cannot even load before the fix is in neither list: it may need a name that only the person chose. */
async function hiddenTestsIn(ground: Ground, answer: Answer, proof: Proof, testFiles: readonly string[]) {
  const after = passedIn(await runHiddenTests(ground, answer, testFiles, answer.files));
  if (!proof.failToPass.some((id) => after.has(id))) return undefined;
  const before = passedIn(await runHiddenTests(ground, answer, testFiles, []));
  const failToPass = proof.failToPass.filter((id) => after.has(id) && !before.has(id));
  const passToPass = [...after].filter((id) => before.has(id) && !proof.flaky.includes(id));
  return failToPass.length > 0 ? { testFiles, failToPass, passToPass } : undefined;
}

function commitOf({ repository, base }: Ground, tree: string): Promise<string> {
  const author = { name: "Pullwright", email: "pullwright@localhost" };
  return repository.commit({ tree, parent: base, message: "Apply the task's patches", author, at: 0 });
}
