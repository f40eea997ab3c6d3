import type { SandboxSettings } from "../config/sandbox-settings.js";
import type { Sandbox } from "../ports/sandbox.js";
import { type BubblewrapOptions, createBubblewrapSandbox } from "./bubblewrap.js";
import { createContainerSandbox } from "./container.js";
import type { ReadRepositoryFile } from "./devcontainer.js";
import { createGvisorSandbox } from "./gvisor.js";
import { createSeatbeltSandbox } from "./seatbelt.js";

export interface SandboxOptions extends BubblewrapOptions {
  readonly settings: SandboxSettings;
  /** Lets a container use the image of the repository's devcontainer when `sandbox.image` is not set. */
  readonly readRepositoryFile?: ReadRepositoryFile;
}

/** The sandbox that the settings name. If it cannot start, `probe` and `run` say why; no other takes its place. */
export function createSandbox({ host, stateFolder, settings, readRepositoryFile }: SandboxOptions): Sandbox {
  const image = async () => settings.image ?? (await import("./devcontainer.js")).devcontainerImage(readRepositoryFile);
  switch (settings.kind) {
    case "auto":
      return host.platform.startsWith("darwin-")
        ? createSeatbeltSandbox({ host })
        : createBubblewrapSandbox({ host, stateFolder });
    case "bubblewrap":
      return createBubblewrapSandbox({ host, stateFolder });
    case "gvisor":
      return createGvisorSandbox({ host, stateFolder });
    case "seatbelt":
      return createSeatbeltSandbox({ host });
    case "docker":
    case "podman":
      return createContainerSandbox({ host, engine: settings.kind, runtime: settings.runtime, image });
  }
}
