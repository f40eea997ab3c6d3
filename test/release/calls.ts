import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Launch } from "../support/command-line.js";

const DRIVER = fileURLToPath(new URL("call-each.mjs", import.meta.url));

export interface Ending {
  readonly code: number;
  readonly stdout: string;
}

/** Runs built commands one after another in one process, since starting one costs more than most of them do. */
export async function callEach(calls: readonly string[][], launch: Launch): Promise<Ending[]> {
  const { home, cwd, variables, nodeOptions = [] } = launch;
  const env = { ...process.env, PULLWRIGHT_HOME: home, ...variables };
  const running = promisify(execFile)(process.execPath, [...nodeOptions, DRIVER], { cwd, env, maxBuffer: 2 ** 26 });
  running.child.stdin?.end(JSON.stringify(calls));
  return JSON.parse((await running).stdout);
}
