import { join, resolve } from "node:path";
import type { Codebases } from "../../codebase/codebase.js";
import { fleetOf, fleetSecrets } from "../../config/fleet-of.js";
import type { Settings } from "../../config/settings.js";
import { toolServerSecrets } from "../../config/settings-files.js";
import { keyOf } from "../../domain/digest.js";
import { createLocalPublisher } from "../../forges/local-publisher.js";
import { createGit } from "../../git/git.js";
import { createLocalHost } from "../../host/local-host.js";
import { auditedConnections } from "../../policy/audited-ports.js";
import { allowedModels } from "../../policy/models.js";
import { redactedModels, redactedPublisher, redactedStore } from "../../policy/redacted-ports.js";
import { createRedactor } from "../../policy/redaction.js";
import type { Tree } from "../../ports/git.js";
import type { Host } from "../../ports/host.js";
import type { ModelGateway } from "../../ports/model.js";
import { effectRecorder } from "../audit/effects.js";
import type { Sandboxed, Services } from "../services.js";
import { EXAMPLE_RECORDING, REPLAY_MODEL } from "../setup/example.js";
import { loadOperatorSettings, openStateFolder } from "../state/state-folder.js";
import { composeConnections } from "./connections.js";
import { composeEmbedders } from "./embedders.js";
import { type ComposedLocalModels, composeLocalModels } from "./local-models.js";
import { composeStateTransfer, composeStore, diagnoseBucket } from "./store.js";
import { composeTelemetry } from "./telemetry.js";

export interface Surroundings {
  readonly variables: Readonly<Record<string, string | undefined>>;
  readonly configFile?: string;
}

/** This machine and its settings, for a command that opens no store. */
export async function composeMachine({ variables, configFile }: Surroundings) {
  const host = createLocalHost(variables);
  const home = await openStateFolder(host);
  const namedFile = configFile || variables.PULLWRIGHT_CONFIG;
  const settingsFile = namedFile ? resolve(namedFile) : join(home, "config.yml");
  return { host, home, settingsFile, operator: await loadOperatorSettings(settingsFile, Boolean(namedFile)) };
}

/** The composition root: the one place that chooses adapters. Heavy ones load only when a command uses them. */
export async function composeServices({ variables, configFile }: Surroundings): Promise<Services> {
  const { host, home, settingsFile, operator } = await composeMachine({ variables, configFile });
  const fleet = fleetOf(operator, variables);
  const redactor = createRedactor(variables, [...toolServerSecrets(operator), ...fleetSecrets(fleet)]);
  const store = redactedStore(await composeStore({ home, fleet, host }), redactor);
  const connections = composeConnections(operator, variables);
  const telemetry = composeTelemetry(operator);
  const localModels = composeLocalModels(host, home);
  const sandboxes = new Map<string, Promise<Sandboxed>>();
  let codebases: Promise<Codebases> | undefined;

  return {
    home,
    settingsFile,
    operator,
    fleet,
    host,
    store,
    git: createGit({ folder: join(home, "mirrors"), host }),
    redactor,
    telemetry,
    connections: auditedConnections(connections, effectRecorder(store)),
    connectionsFor: (asker) => auditedConnections(connections, effectRecorder(store, asker)),
    publisher: redactedPublisher(createLocalPublisher(home), redactor),
    defaultModel: async () => (await import("../../models/default-model.js")).defaultModel(variables),
    modelsFor: async (settings) => redactedModels(await composeModels(settings, host, localModels), redactor),
    localModels: localModels.open,
    embedderFor: composeEmbedders({ home, variables, cache: store.cache, redactor }),
    toolServer: async (name, settings) =>
      (await import("./tool-servers.js")).composeToolServer({ host, home, redactor }, name, settings),
    diagnoseModels: async (settings) =>
      (await import("../../models/diagnose.js")).diagnoseModels({
        settings: allowedModels(settings),
        variables,
        local: (await localModels.open()).provider,
      }),
    sandboxedFor(settings, base) {
      // Only a container depends on the tree, through its devcontainer's image.
      const tree = ["docker", "podman"].includes(settings.sandbox.kind) ? base : undefined;
      const key = keyOf(settings.sandbox, tree?.id);
      const sandboxed = sandboxes.get(key) ?? composeSandboxed(settings, { host, home, telemetry }, tree);
      sandboxes.set(key, sandboxed);
      return sandboxed;
    },
    stateTransfer: () => composeStateTransfer({ home, fleet, host }),
    diagnoseBucket: () => diagnoseBucket({ home, fleet, host }),
    diagnoseSandbox: async (sandbox) => (await import("../../sandbox/conformance.js")).checkConformance(sandbox),
    codebases() {
      codebases ??= import("../../codebase/codebases.js").then((module) => module.createCodebases({ folder: home }));
      return codebases;
    },
    async close() {
      await (await codebases)?.close();
      await localModels.close();
      await telemetry.close();
      await store.close();
    },
  };
}

async function composeModels(
  settings: Settings,
  { variables }: Host,
  localModels: ComposedLocalModels,
): Promise<ModelGateway> {
  if (settings.models.strong[0] === REPLAY_MODEL) {
    return (await import("../../models/replay.js")).createReplayGateway(EXAMPLE_RECORDING);
  }
  const setup = { settings: allowedModels(settings), variables, local: (await localModels.open()).provider };
  return (await import("../../models/gateway.js")).createModelGateway(setup);
}

async function composeSandboxed(
  { sandbox: settings }: Settings,
  { host, home, telemetry }: Pick<Services, "host" | "home" | "telemetry">,
  base?: Tree,
): Promise<Sandboxed> {
  const [{ createSandbox }, { createWorkspaces }, { createProjects }] = await Promise.all([
    import("../../sandbox/sandboxes.js"),
    import("../../workspace/workspaces.js"),
    import("../../toolchains/projects.js"),
  ]);
  const sandbox = telemetry.metered(
    createSandbox({ host, stateFolder: home, settings, readRepositoryFile: base && ((path) => base.read(path)) }),
  );
  const workspaces = createWorkspaces({ folder: home, sandbox, settings });
  return { sandbox, workspaces, projects: createProjects({ host, sandbox, workspaces, settings }) };
}
