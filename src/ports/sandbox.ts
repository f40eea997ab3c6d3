import type { SandboxLimits } from "../config/sandbox-settings.js";
import type { CommandResult } from "../domain/command.js";

/** Sources are on the host, targets in the sandbox. Mounts apply in order, so a later one may lie inside another. */
export type Mount =
  | { readonly kind: "read"; readonly source: string; readonly target: string }
  | { readonly kind: "write"; readonly source: string; readonly target: string }
  | {
      readonly kind: "overlay";
      /** Read-only layers, lowest first. */
      readonly layers: readonly string[];
      /** Where writes go. Without it they are dropped when the command ends. */
      readonly upper?: { readonly changes: string; readonly work: string };
      readonly target: string;
    };

export interface SandboxCommand {
  readonly argv: readonly string[];
  readonly cwd: string;
  /** The whole environment. Nothing of the harness's own is inherited. */
  readonly variables: Readonly<Record<string, string>>;
  /** Beyond these, it sees only the system's folders, read-only, and a private `/tmp`. */
  readonly mounts: readonly Mount[];
  readonly limits: SandboxLimits;
  /** Without it, the command has only a loopback of its own. */
  readonly egress?: Egress;
  /** Aborting kills the command, and `run` rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Called once the command runs, and the harness has only to wait. */
  onStart?(): void;
  /** Called several times a second, by a sandbox that can see the command's processes. */
  onUsage?(usage: SandboxUsage): void;
}

export interface SandboxUsage {
  /** So far. */
  readonly cpuSeconds: number;
  /** Resident now. Pages that processes share count for each of them. */
  readonly memoryBytes: number;
}

/** Added by the proxy to requests below `url`. The sandbox never sees it. */
export interface RegistryCredential {
  readonly url: string;
  /** The value of the Authorization header. */
  readonly authorization: string;
}

export interface EgressRules {
  /** `host`, `host:port` or `*.host`. Without a port: 80 and 443. */
  readonly hosts: readonly string[];
  readonly credentials: readonly RegistryCredential[];
  onRefusal(destination: string): void;
}

/** An open proxy. A command that is given it gets the usual proxy and CA variables too. */
export interface Egress {
  /** The proxy's port on the sandbox's loopback. */
  readonly port: number;
  /** A PEM file in the sandbox, with every authority that its clients must trust. */
  readonly caBundle: string;
  close(): Promise<void>;
}

export interface SandboxAbilities {
  readonly overlays: boolean;
  /** Limits that this machine can enforce only in part, in words for `doctor`. */
  readonly caveats: readonly string[];
}

export interface Sandbox {
  readonly name: string;
  /** Starts a real sandbox, once. Throws a `sandbox` error with the cause and the cure if it cannot. */
  probe(): Promise<SandboxAbilities>;
  /** No process of the command outlives the call, or the harness. */
  run(command: SandboxCommand): Promise<CommandResult>;
  openEgress(rules: EgressRules): Promise<Egress>;
}
