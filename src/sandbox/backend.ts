import { sandboxSettings } from "../config/sandbox-settings.js";
import { PullwrightError } from "../domain/errors.js";
import type { Host } from "../ports/host.js";
import type { Egress, Sandbox, SandboxCommand } from "../ports/sandbox.js";
import { inheritedDescriptors } from "./descriptors.js";
import type { Loopback, OpenEgress } from "./egress/egress.js";
import { type Launch, supervise } from "./supervisor.js";

/** What differs between the kinds of sandbox. */
export interface Backend {
  readonly name: string;
  readonly loopback: Loopback;
  launch(command: SandboxCommand, egress: OpenEgress | undefined): Promise<Launch>;
  /** Whether a command that writes in an overlay succeeds. Absent where there are none. */
  mountsOverlays?(run: Sandbox["run"]): Promise<boolean>;
  /** Called once a command has run. */
  caveats(): Promise<readonly string[]>;
}

export function shellCommand(script: string, rest: Partial<SandboxCommand> = {}): SandboxCommand {
  const { limits } = sandboxSettings.parse({});
  const variables = { PATH: "/usr/local/bin:/usr/bin:/bin" };
  return { argv: ["/bin/sh", "-c", script], cwd: "/", variables, mounts: [], limits, ...rest };
}

export function requirePlatform(host: Host, system: "linux" | "darwin", sandbox: string): void {
  if (host.platform.startsWith(`${system}-`)) return;
  throw new PullwrightError(
    "sandbox",
    `The ${sandbox} sandbox needs ${system === "linux" ? "Linux" : "macOS"}, and this machine is ${host.platform}.`,
    "Use bubblewrap on Linux and seatbelt on macOS (sandbox.kind). On Windows, run Pullwright inside WSL 2.",
  );
}

/** Shares one answer among callers, but tries again after a failure, which the user may have cured. */
export function remembered<T>(find: () => Promise<T>): () => Promise<T> {
  let answer: Promise<T> | undefined;
  return () => {
    answer ??= find().catch((error: unknown) => {
      answer = undefined;
      throw error;
    });
    return answer;
  };
}

export function createSandboxOn(backend: Backend, host: Host): Sandbox {
  const opened = new WeakMap<Egress, OpenEgress>();
  const inherited = inheritedDescriptors();

  const run: Sandbox["run"] = async (command) => {
    command.signal?.throwIfAborted();
    const egress = command.egress && opened.get(command.egress);
    if (command.egress && !egress) throw new PullwrightError("sandbox", "The proxy is closed, or another sandbox's.");
    return supervise(await backend.launch(command, egress), command, inherited);
  };

  return {
    name: backend.name,
    run,

    probe: remembered(async () => {
      // Where the harder trial passes, the plain one would too.
      if (await backend.mountsOverlays?.(run)) return { overlays: true, caveats: await backend.caveats() };
      const { exitCode, output } = await run(shellCommand("exit 0"));
      if (exitCode === 0) return { overlays: false, caveats: await backend.caveats() };
      const cure = "Run `pullwright doctor`, or choose another sandbox.kind.";
      throw new PullwrightError("sandbox", `A shell in ${backend.name} exited with ${exitCode}: ${output}`, cure);
    }),

    async openEgress(rules) {
      // Most commands need no proxy, and TLS is slow to load.
      const { openEgress } = await import("./egress/egress.js");
      const egress = await openEgress(host, rules, backend.loopback);
      const close = () => {
        opened.delete(handle);
        return egress.close();
      };
      const handle: Egress = { port: egress.port, caBundle: egress.caBundle, close };
      opened.set(handle, egress);
      return handle;
    },
  };
}
