import type { Codebases } from "../codebase/codebase.js";
import type { FleetSettings } from "../config/fleet-settings.js";
import type { Settings } from "../config/settings.js";
import type { SettingsLayer } from "../config/settings-files.js";
import type { ToolServerSettings } from "../config/tool-server-settings.js";
import type { Asker } from "../domain/audit.js";
import type { Diagnosis } from "../domain/diagnosis.js";
import type { Redactor } from "../policy/redaction.js";
import type { Connections } from "../ports/connections.js";
import type { Embedder } from "../ports/embedder.js";
import type { Git, Tree } from "../ports/git.js";
import type { Host } from "../ports/host.js";
import type { LocalModels } from "../ports/local-models.js";
import type { ModelGateway } from "../ports/model.js";
import type { Publisher } from "../ports/publisher.js";
import type { Sandbox } from "../ports/sandbox.js";
import type { StateTransfer } from "../ports/state-transfer.js";
import type { Store } from "../ports/store.js";
import type { Telemetry } from "../ports/telemetry.js";
import type { ToolServer } from "../ports/tool-server.js";
import type { Projects } from "../toolchains/project.js";
import type { Workspaces } from "../workspace/workspace.js";

/** A sandbox, and what is built on it. */
export interface Sandboxed {
  readonly sandbox: Sandbox;
  readonly workspaces: Workspaces;
  readonly projects: Projects;
}

/** The real parts behind every command, as the composition root made them. */
export interface Services {
  /** The state folder. */
  readonly home: string;
  readonly settingsFile: string;
  readonly operator: SettingsLayer;
  /** With the variables that win over the file. */
  readonly fleet: FleetSettings;
  readonly host: Host;
  readonly git: Git;
  readonly store: Store;
  readonly publisher: Publisher;
  readonly redactor: Redactor;
  readonly telemetry: Telemetry;
  readonly connections: Connections;
  /** The same, with their writes put down to `asker` in the audit log. */
  connectionsFor(asker: Asker): Connections;
  /** The model that a provider's key in the environment stands for. */
  defaultModel(): Promise<string | undefined>;
  modelsFor(settings: Settings): Promise<ModelGateway>;
  localModels(): Promise<LocalModels>;
  embedderFor(settings: Settings): Embedder | undefined;
  /** Whoever asks for one closes it. */
  toolServer(name: string, settings: ToolServerSettings): Promise<ToolServer>;
  diagnoseModels(settings: Settings): Promise<readonly Diagnosis[]>;
  /** `base` lets a container sandbox take the repository's own image. */
  sandboxedFor(settings: Settings, base?: Tree): Promise<Sandboxed>;
  diagnoseSandbox(sandbox: Sandbox): Promise<readonly Diagnosis[]>;
  stateTransfer(): Promise<StateTransfer>;
  /** Nothing, where no bucket is set. */
  diagnoseBucket(): Promise<readonly Diagnosis[]>;
  /** The indexes, which all of the process's runs share. */
  codebases(): Promise<Codebases>;
  close(): Promise<void>;
}
