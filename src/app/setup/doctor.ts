import semver from "semver";
import type { Settings } from "../../config/settings.js";
import { REPOSITORY_FILE, resolveSettings } from "../../config/settings-files.js";
import type { Diagnosis } from "../../domain/diagnosis.js";
import { MAKE_ROOM } from "../../domain/machine-faults.js";
import type { ModuleReadiness } from "../../domain/proof.js";
import type { Repository } from "../../ports/git.js";
import type { Host } from "../../ports/host.js";
import type { Sandbox } from "../../ports/sandbox.js";
import { diagnoseToolchains } from "../../toolchains/diagnose.js";
import { freeMb, RESERVE_MB } from "../../workspace/room.js";
import { isFleet } from "../fleet-mode.js";
import { originOf } from "../repositories/origin.js";
import { settingsAt } from "../repositories/repository-settings.js";
import { withRepository } from "../repositories/with-repository.js";
import type { Services } from "../services.js";
import { proverAt, type Watching } from "../verify.js";
import { diagnoseConnection, diagnoseForServing, orProblem } from "./diagnose-connections.js";
import { diagnoseFleet, diagnoseTemporal } from "./diagnose-fleet.js";
import { diagnoseService } from "./diagnose-service.js";
import { diagnoseToolServers } from "./diagnose-tool-servers.js";

const OLDEST_GIT = "2.34.0";
const COMFORTABLE_MB = 1024;

export interface DoctorOrder {
  /** Also install this repository and try its tests. */
  readonly repo?: string;
  readonly base?: string;
  readonly model?: string;
}

/** Checks the machine, its forges and trackers and, if one is named, a repository. It sends nothing to a model. */
export async function doctor(services: Services, order: DoctorOrder, watching: Watching): Promise<Diagnosis[]> {
  const settings = await settingsWithModel(services, order.model);
  watching.onProgress("Checking this machine");
  const { repo, base } = order;
  const machine = await Promise.all([
    diagnoseGit(services.host),
    diagnoseDisk(services.home),
    orProblem("sandbox", () => diagnoseSandbox(services, settings)),
    orProblem("model", () => diagnoseModels(services, settings)),
    orProblem("artifacts", services.diagnoseBucket),
    diagnoseFleet(services),
    diagnoseToolchains(services.host),
    diagnoseConnections(services, repo),
    diagnoseService(services),
    diagnoseToolServers(services, watching.signal),
  ]);
  const repository = repo
    ? await orProblem("repository", () => diagnoseRepository(services, repo, base, watching))
    : [];
  return services.redactor.deep([...machine.flat(), ...repository]);
}

/** The quick part of `doctor`, without which a service could finish no run. */
export async function checkBeforeServing(services: Services, role: "server" | "worker"): Promise<Diagnosis[]> {
  const settings = await settingsWithModel(services);
  const drivesRuns = role === "worker" || !isFleet(services);
  const checks = await Promise.all([
    diagnoseGit(services.host),
    drivesRuns ? orProblem("sandbox", async () => probeSandbox((await services.sandboxedFor(settings)).sandbox)) : [],
    diagnoseTemporal(services, "warning"),
    orProblem("model", () => services.diagnoseModels(settings)),
    orProblem("artifacts", services.diagnoseBucket),
    ...services.connections.trackerNames.map((name) => diagnoseForServing(services, name)),
  ]);
  return services.redactor.deep(checks.flat());
}

async function settingsWithModel(services: Services, named?: string): Promise<Settings> {
  const { operator } = services;
  const isConfigured = resolveSettings({ operator }).models.strong.length > 0;
  const model = named ?? (isConfigured ? undefined : await services.defaultModel());
  return resolveSettings({ operator, flags: { models: { strong: model && [model] } } });
}

async function diagnoseConnections(services: Services, repo: string | undefined): Promise<Diagnosis[]> {
  const { connections } = services;
  // If this fails, the check of that repository or forge says why.
  const origin = await (repo &&
    originOf(repo)
      .then(connections.locateRepository)
      .catch(() => undefined));
  const checks = connections.trackerNames.map((name) =>
    diagnoseConnection(services, name, origin && origin.name === name ? [origin.path] : []),
  );
  return (await Promise.all(checks)).flat();
}

async function diagnoseGit(host: Host): Promise<Diagnosis[]> {
  const version = semver.coerce(await host.ask(["git", "--version"]));
  if (version && semver.gte(version, OLDEST_GIT)) return [{ subject: "git", status: "ok", detail: version.version }];
  const detail = version ? `${version.version} is too old.` : "It is not on PATH.";
  return [{ subject: "git", status: "problem", detail, cure: `Install git ${OLDEST_GIT} or newer.` }];
}

function diagnoseDisk(home: string): Diagnosis[] {
  const free = freeMb(home);
  const detail = `${Number.isFinite(free) ? `${free} MB are` : "There is room"} left for ${home}`;
  if (free >= COMFORTABLE_MB) return [{ subject: "disk", status: "ok", detail }];
  return [{ subject: "disk", status: free < RESERVE_MB ? "problem" : "warning", detail, cure: MAKE_ROOM }];
}

async function diagnoseSandbox(services: Services, settings: Settings): Promise<readonly Diagnosis[]> {
  const { sandbox } = await services.sandboxedFor(settings);
  // The conformance checks name the caveats themselves.
  const started = (await probeSandbox(sandbox)).filter(({ status }) => status === "ok");
  return [...started, ...(await services.diagnoseSandbox(sandbox))];
}

async function probeSandbox(sandbox: Sandbox): Promise<Diagnosis[]> {
  const { overlays, caveats } = await sandbox.probe();
  return [
    { subject: "sandbox", status: "ok", detail: `${sandbox.name} starts, ${overlays ? "with" : "without"} overlays` },
    ...caveats.map((detail): Diagnosis => ({ subject: "sandbox", status: "warning", detail })),
  ];
}

async function diagnoseModels(services: Services, settings: Settings): Promise<readonly Diagnosis[]> {
  if (settings.models.strong.length > 0) return services.diagnoseModels(settings);
  const cure = `Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or name models.strong in ${services.settingsFile}.`;
  return [
    { subject: "model", status: "warning", detail: "None is configured. `run` needs one; `verify` does not.", cure },
  ];
}

async function diagnoseRepository(
  services: Services,
  location: string,
  base: string | undefined,
  watching: Watching,
): Promise<Diagnosis[]> {
  const forge = await services.connections.locateRepository(location);
  return withRepository(services, { repo: location, forge }, async (repository) => {
    const { commit: baseCommit } = await repository.pin(base);
    const settings = await settingsAt(services, repository.location, await repository.tree(baseCommit));
    const { project, prover } = await proverAt(
      services,
      { repository, baseCommit, settings, trust: "trusted" },
      watching,
    );
    const { signal, onProgress } = watching;
    const { modules } = await prover.precheck({ modules: project.modules, signal, onProgress });
    const anyReady = modules.some(({ status }) => status === "ready");
    const overall: Diagnosis = anyReady
      ? { subject: "repository", status: "ok", detail: `Tests run at ${baseCommit.slice(0, 12)}.` }
      : {
          subject: "repository",
          status: "problem",
          detail: `No tests run at ${baseCommit.slice(0, 12)}, so no change could be proven.`,
          cure:
            modules.length === 0
              ? "Name the test command in AGENTS.md, or as project.test in .pullwright.yml."
              : undefined,
        };
    return [...modules.map(moduleDiagnosis), ...(base ? [] : await uncommittedSettings(repository)), overall];
  });
}

/** Whoever follows a cure and asks again would otherwise see no difference, and no reason. */
async function uncommittedSettings({ workingTree }: Repository): Promise<Diagnosis[]> {
  const dirty = (await workingTree?.dirtyPaths().catch(() => [])) ?? [];
  return dirty
    .filter((path) => REPOSITORY_FILE.test(path) || /^(?:agents|claude)\.md$/i.test(path))
    .map((subject) => ({
      subject,
      status: "warning",
      detail: "It has uncommitted changes, which neither this check nor a run reads.",
      cure: "Commit it.",
    }));
}

function moduleDiagnosis({ folder, toolchain, status, detail, cure }: ModuleReadiness): Diagnosis {
  const severity = status === "ready" ? "ok" : status === "blocked" ? "problem" : "warning";
  return { subject: `${toolchain} in ${folder}`, status: severity, detail, cure };
}
