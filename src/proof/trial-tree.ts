import type { FileChange } from "../domain/change.js";
import { keyOf } from "../domain/digest.js";
import type { ProofRun } from "../domain/proof.js";
import { TREE_LABELS } from "../domain/proof-words.js";
import type { TestRun, TestSelection } from "../domain/test-run.js";
import { clipMiddle } from "../domain/text.js";
import type { Project, Workbench } from "../toolchains/project.js";
import type { Check, Module } from "../toolchains/toolchain.js";
import { SCRATCH_ROOT } from "../workspace/workspace.js";
import { summariseCommand, summariseTestRun } from "./diagnostics.js";
import type { StoredResults } from "./stored.js";

const STORED_OUTPUT_LENGTH = 8000;

export interface TrialContext {
  readonly project: Project;
  readonly stored: StoredResults;
  readonly fresh: boolean;
  readonly signal: AbortSignal | undefined;
  onProgress(text: string): void;
  onRun(run: ProofRun): void;
  onStart?(): void;
}

export interface TrialOptions {
  /** Runs again, whatever is known of the same command. */
  readonly retry?: boolean;
  readonly timeoutSeconds?: number;
}

interface Trial {
  readonly module: Module;
  readonly key: unknown;
  readonly activity: string;
  run(workbench: Workbench): Promise<TestRun>;
  summarise(run: TestRun): string;
}

/** One tree of a proof. Its workbench opens at the first command whose result is not already known. */
export class TrialTree {
  #workbench: Workbench | undefined;
  readonly #known = new Map<string, TestRun>();
  readonly #fingerprints = new Map<Module, string>();

  constructor(
    private readonly context: TrialContext,
    private readonly name: ProofRun["tree"],
    readonly id: string,
    private readonly changes: readonly FileChange[],
  ) {}

  runTests(module: Module, selection: TestSelection, options: TrialOptions = {}): Promise<TestRun> {
    const { signal, onStart } = this.context;
    const { timeoutSeconds } = options;
    const trial: Trial = {
      module,
      key: whatRuns(module, selection),
      activity: selection.files || selection.tests ? "selected tests" : "the test suite",
      run: (workbench) => workbench.runTests(module, selection, { signal, timeoutSeconds, onStart }),
      summarise: summariseTestRun,
    };
    return this.#result(trial, options);
  }

  /** Whether the tests or the check take longer than `seconds`. If not, their result is kept for the next call. */
  async outlasts(module: Module, job: TestSelection | Check, seconds: number): Promise<boolean> {
    const { stored, fresh } = this.context;
    const key = await this.#keyOf(module, "command" in job ? job.command : whatRuns(module, job));
    if (!fresh && ((await stored.outlasted.get(key)) ?? 0) >= seconds) return true;
    const limit = { timeoutSeconds: seconds };
    const { stoppedBy } = await ("command" in job
      ? this.runCheck(module, job, limit)
      : this.runTests(module, job, limit));
    if (stoppedBy !== "time") return false;
    this.#known.delete(keyOf(key));
    await stored.outlasted.put(key, seconds);
    return true;
  }

  /** A check reads as a test run with only an exit code. */
  runCheck(module: Module, { name, command }: Check, options: TrialOptions = {}): Promise<TestRun> {
    const { signal } = this.context;
    const run = async (workbench: Workbench): Promise<TestRun> => {
      const failedSetup = await workbench.prepare(module, { signal });
      const result =
        failedSetup ??
        (await workbench.runInModule(module, command, { signal, timeoutSeconds: options.timeoutSeconds }));
      return { ...result, command, state: "exit_code_only", tests: [], loadErrors: [] };
    };
    return this.#result(
      { module, key: command, activity: `the ${name} check`, run, summarise: summariseCommand },
      options,
    );
  }

  async fingerprint(module: Module): Promise<string> {
    const fingerprint =
      this.#fingerprints.get(module) ?? (await this.context.project.fingerprint(module, this.changes));
    this.#fingerprints.set(module, fingerprint);
    return fingerprint;
  }

  async dispose(): Promise<void> {
    await this.#workbench?.dispose();
  }

  async #keyOf(module: Module, command: unknown): Promise<unknown[]> {
    return [this.id, module.folder, module.toolchain, await this.fingerprint(module), command];
  }

  async #result(trial: Trial, { retry = false }: TrialOptions): Promise<TestRun> {
    const { stored, fresh, signal, onRun } = this.context;
    signal?.throwIfAborted();
    const { module } = trial;
    const key = await this.#keyOf(module, trial.key);
    const known = this.#known.get(keyOf(key));
    if (known && !retry) return known;

    const reused = fresh || retry ? undefined : await stored.runs.get(key);
    const run = reused ?? (await this.#execute(trial, retry));
    const { command, exitCode, durationMs } = run;
    const summary = trial.summarise(run);
    onRun({ tree: this.name, folder: module.folder, command, exitCode, summary, durationMs, reused: Boolean(reused) });

    if (known && outcomeOf(known) !== outcomeOf(run)) await stored.runs.forget(key);
    if (!retry) this.#known.set(keyOf(key), run);
    if (!retry && !reused && isRepeatable(run)) {
      await stored.runs.put(key, { ...run, output: clipMiddle(run.output, STORED_OUTPUT_LENGTH) });
    }
    return run;
  }

  async #execute(trial: Trial, retry: boolean): Promise<TestRun> {
    const { project, signal, onProgress } = this.context;
    const place = trial.module.folder === "." ? "" : ` in ${trial.module.folder}`;
    onProgress(`${retry ? "Repeating" : "Running"} ${trial.activity}${place} on ${TREE_LABELS[this.name]}`);
    this.#workbench ??= await project.openWorkbench(this.changes);
    const run = await trial.run(this.#workbench);
    signal?.throwIfAborted();
    return run;
  }
}

/** A runner that cannot narrow gives one result for every selection. */
function whatRuns(module: Module, selection: TestSelection): unknown {
  const invocation = module.tests?.invocation(selection, `${SCRATCH_ROOT}/report`);
  return [invocation?.script, invocation?.files];
}

/** A limit, or a failure with no test to show for it, may be the machine's doing. */
const isRepeatable = (run: TestRun): boolean => !run.stoppedBy && (run.exitCode === 0 || run.tests.length > 0);

const outcomeOf = (run: TestRun): string =>
  keyOf(run.exitCode, run.tests.map((test) => `${test.id} ${test.status}`).sort());
