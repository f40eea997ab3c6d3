import { randomUUID } from "node:crypto";
import type { FileChange } from "../domain/change.js";
import { keyOf } from "../domain/digest.js";
import type { TestRun, TestSelection } from "../domain/test-run.js";
import { Turns } from "../domain/turns.js";
import { type Runtime, SCRATCH_ROOT, type Workspace } from "../workspace/workspace.js";
import { stateOf, trackByProducts } from "./by-products.js";
import type { Environments } from "./environments.js";
import { commandFailure } from "./install-blocker.js";
import type { FailedSetup, RunOptions, Workbench } from "./project.js";
import type { Services } from "./services.js";
import type { Module } from "./toolchain.js";

interface Parts {
  readonly workspace: Workspace;
  /** What the workspace was opened with. */
  readonly changes: readonly FileChange[];
  readonly environments: Environments;
  moduleOf(path: string): Module | undefined;
  servicesOf(module: Module): Promise<Services>;
  warn(text: string): void;
}

interface Attached {
  readonly runtimes: readonly Runtime[];
  readonly services: Services;
}

const NO_TESTS = { state: "missing", tests: [], loadErrors: [], command: "", exitCode: 1, durationMs: 0 } as const;

export function createWorkbench(parts: Parts): Workbench {
  const { environments } = parts;
  const { workspace, during } = trackByProducts(parts.workspace, (paths) => parts.warn(byProductWarning(paths)));
  const attached = new Map<Module, Attached>();
  const attachedKeys = new Map<string, string>();
  /** The sources on which each module's set-up last succeeded. */
  const setUpOn = new Map<Module, string>();
  // What one operation writes must not be taken for another's by-product.
  const turns = new Turns();
  let manifests = parts.changes;

  async function attach(module: Module, options: RunOptions): Promise<Attached> {
    const { runtime } = await environments.dependenciesOf(module, manifests);
    const services = await parts.servicesOf(module);
    const environment = await environments.environmentOf(module, manifests, options.signal);
    if (environment && attachedKeys.get(environment.name) !== environment.key) {
      await workspace.attach(environment);
      attachedKeys.set(environment.name, environment.key);
    }
    const ready = { runtimes: [runtime, services.runtime], services };
    attached.set(module, ready);
    return ready;
  }

  async function exec(module: Module, script: string, options: RunOptions, { seed = true } = {}) {
    const { runtimes, services } = attached.get(module) ?? (await attach(module, options));
    return workspace.exec({ ...options, script: services.around(script, { seed }), folder: module.folder, runtimes });
  }

  async function prepare(module: Module, options: RunOptions): Promise<FailedSetup | undefined> {
    if (!attached.has(module)) await attach(module, options);
    if (module.setup.length === 0) return undefined;
    const sources = keyOf((await workspace.changes()).map((change) => [change.path, stateOf(change)]));
    if (setUpOn.get(module) === sources) return undefined;
    setUpOn.delete(module);
    return during(async () => {
      for (const command of module.setup) {
        const result = await exec(module, command, options, { seed: false });
        if (result.exitCode !== 0) return { ...result, command };
      }
      setUpOn.set(module, sources);
      return undefined;
    });
  }

  async function runTests(module: Module, selection: TestSelection, options: RunOptions): Promise<TestRun> {
    if (!module.tests) return { ...NO_TESTS, output: `No test command is known for ${module.folder}.` };
    const failed = await prepare(module, options);
    if (failed) {
      const loadErrors = [{ message: `Set-up failed: ${commandFailure(failed.command, failed)}` }];
      return { ...failed, state: failed.stoppedBy ? "cut_off" : "complete", tests: [], loadErrors };
    }
    const reportFolder = `${SCRATCH_ROOT}/reports/${randomUUID()}`;
    const invocation = module.tests.invocation(selection, reportFolder);
    for (const [path, content] of Object.entries(invocation.files ?? {})) await workspace.writeFile(path, content);
    return during(async () => {
      const result = await exec(module, `mkdir -p ${reportFolder}\n${invocation.script}`, options);
      const report = await invocation.readReport(workspace, result);
      return { ...report, ...result, command: invocation.display, ...(result.stoppedBy && { state: "cut_off" }) };
    });
  }

  return {
    workspace,
    prepare: (module, options = {}) => turns.take(() => prepare(module, options)),
    runTests: (module, selection, options = {}) => turns.take(() => runTests(module, selection, options)),

    runInModule: (module, script, options = {}) =>
      turns.take(async () => {
        // A formatter's edits belong to the change, and it needs no build.
        if (!module.checks.some((check) => check.command === script)) return exec(module, script, options);
        return (await prepare(module, options)) ?? during(() => exec(module, script, options));
      }),

    run: (command) =>
      turns.take(async () => {
        const module = parts.moduleOf(command.folder ?? ".");
        const local = module && attached.get(module);
        const runtimes = [...(local ? [local] : []), ...attached.values()].flatMap((ready) => ready.runtimes);
        const script = local?.services.around(command.script, { optional: true }) ?? command.script;
        return workspace.exec({ ...command, script, runtimes: [...(command.runtimes ?? []), ...new Set(runtimes)] });
      }),

    adoptManifests: (changes) =>
      turns.take(async () => {
        manifests = changes;
        attached.clear();
        setUpOn.clear();
      }),

    dispose: () => workspace.dispose(),
  };
}

function byProductWarning(paths: readonly string[]): string {
  const more = paths.length > 3 ? ` and ${paths.length - 3} more` : "";
  return `Building or testing wrote ${paths.slice(0, 3).join(", ")}${more}, which git does not ignore. That is left out of the change.`;
}
