import { readFileSync } from "node:fs";
import { errorCode, PullwrightError } from "../../domain/errors.js";

export const loadClient = () => withPackages(import("./client.js"));
export const loadWorker = () => withPackages(import("./worker.js"));

/** Temporal's packages weigh more than all the rest, so only a fleet installs them. */
async function withPackages<Module>(loading: Promise<Module>): Promise<Module> {
  try {
    return await loading;
  } catch (error) {
    if (errorCode(error) !== "ERR_MODULE_NOT_FOUND") throw error;
    const cure = `Install them beside Pullwright, with --global if it was: npm install ${wanted().join(" ")}`;
    throw new PullwrightError("config", "Fleet mode needs Temporal's packages.", cure, { cause: error });
  }
}

/** Exact versions, since the workflow's bundle must match the worker that runs it. */
function wanted(): string[] {
  const manifest = readFileSync(new URL("../../../package.json", import.meta.url), "utf8");
  const { peerDependencies } = JSON.parse(manifest) as { peerDependencies: Record<string, string> };
  return Object.entries(peerDependencies).flatMap(([name, version]) =>
    name.startsWith("@temporalio/") ? `${name}@${version}` : [],
  );
}
