import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

/** Whoever has just built everything sets TEST_BUNDLE, to run what ships. Otherwise compiling is enough. */
export const mainFile = () =>
  fileURLToPath(new URL(`../../dist/${process.env.TEST_BUNDLE ? "bundle" : "cli"}/main.js`, import.meta.url));

export interface Launch {
  home: string;
  variables?: Record<string, string>;
  cwd?: string;
  input?: string | Uint8Array;
  nodeOptions?: string[];
}

/** Starts the built command line. `npm run build` must have run. */
export function launch(args: string[], { home, variables, cwd = home, input = "", nodeOptions = [] }: Launch) {
  const child = spawn(process.execPath, [...nodeOptions, mainFile(), ...args], {
    cwd,
    env: { ...process.env, PULLWRIGHT_HOME: home, ...variables },
  });
  child.stdin.on("error", () => {}).end(input);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = new Promise<{ code: number | null; signal: string | null }>((resolve) =>
    child.on("close", (code, signal) => resolve({ code, signal })),
  ).then((ending) => ({
    ...ending,
    ...output,
    get json() {
      return JSON.parse(output.stdout);
    },
  }));
  return { child, output, ended };
}

export const pullwright = (args: string[], options: Launch) => launch(args, options).ended;
