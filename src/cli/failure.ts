import { CommanderError } from "commander";
import { type ErrorKind, PullwrightError } from "../domain/errors.js";
import { withCure } from "../domain/machine-faults.js";
import { printable, printJson, styleFor } from "./terminal.js";

/** The caller can mend these by changing the call or the machine's configuration. */
const CALLERS_FAULT: readonly ErrorKind[] = ["usage", "config", "sandbox", "git"];

export class Interrupted extends Error {
  constructor(
    readonly exitCode: number,
    message = "Interrupted. The same command resumes the work.",
  ) {
    super(message);
  }
}

/** Prints a failure and gives the exit code. */
export function reportFailure(error: unknown, json: boolean): number {
  const { kind, message, cure, exitCode } = classify(withCure(error));
  if (json) printJson({ error: { kind, message, cure: cure ?? null } });
  if (!(error instanceof CommanderError)) {
    const label = error instanceof Interrupted ? "" : `${styleFor(process.stderr).red("error:")} `;
    process.stderr.write(`${label}${printable([message, cure].filter(Boolean).join("\n"))}\n`);
  }
  return exitCode;
}

function classify(error: unknown): { kind: string; message: string; cure?: string; exitCode: number } {
  if (error instanceof CommanderError) return { kind: "usage", message: error.message, exitCode: 2 };
  if (error instanceof Interrupted) return { kind: "interrupted", message: error.message, exitCode: error.exitCode };
  if (error instanceof PullwrightError) {
    const { kind, message, cure } = error;
    return { kind, message, cure, exitCode: CALLERS_FAULT.includes(kind) ? 2 : 1 };
  }
  const message = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return { kind: "internal", message, cure: "This is a fault in Pullwright. Recorded work is kept.", exitCode: 1 };
}
