import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { SandboxLimits } from "../config/sandbox-settings.js";
import type { CommandResult } from "../domain/command.js";
import { oneLine, shellQuote } from "../domain/text.js";
import type { Sandbox, SandboxCommand } from "../ports/sandbox.js";
import { shellCommand } from "./backend.js";
import { nodeMounts } from "./own-node.js";

export interface Check {
  readonly topic: string;
  readonly promise: string;
  /** Throws what it found instead. Every script ends by itself, in case the sandbox fails to end it. */
  verify(trial: Trial): Promise<void>;
}

type Changes = Partial<Omit<SandboxCommand, "limits">> & { readonly limits?: Partial<SandboxLimits> };

/** A sandbox and a folder of the host. Commands start in its `work` part, and see nothing else of it. */
export class Trial {
  private constructor(
    readonly sandbox: Sandbox,
    readonly folder: string,
    readonly work: string,
  ) {}

  static async in(folder: string, sandbox: Sandbox): Promise<Trial> {
    await mkdir(join(folder, "work"));
    return new Trial(sandbox, folder, join(folder, "work"));
  }

  run(script: string, { limits, mounts = [], ...rest }: Changes = {}): Promise<CommandResult> {
    const command = shellCommand(script, { cwd: this.work, ...rest });
    return this.sandbox.run({
      ...command,
      mounts: [...nodeMounts(process.execPath), { kind: "write", source: this.work, target: this.work }, ...mounts],
      limits: { ...command.limits, timeoutSeconds: 60, ...limits },
    });
  }
}

/** Shell code that runs JavaScript with the harness's own Node. */
export const node = (code: string): string => `${shellQuote(process.execPath)} -e ${shellQuote(code)}`;

export function demand(holds: boolean, found: string | CommandResult): void {
  if (holds) return;
  if (typeof found === "string") throw new Error(`${found}.`);
  const ending = found.stoppedBy ? `stopped by ${found.stoppedBy}` : `exit code ${found.exitCode}`;
  throw new Error(`${ending}, output "${oneLine(found.output, 200)}".`);
}
