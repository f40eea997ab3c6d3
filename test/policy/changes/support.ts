import { afterAll } from "vitest";
import { resolveSettings } from "../../../src/config/settings-files.js";
import type { FileChange } from "../../../src/domain/change.js";
import type { Concern } from "../../../src/domain/policy.js";
import type { ChangedFile } from "../../../src/policy/changes/change.js";
import { type Inspection, inspectChange } from "../../../src/policy/changes/inspect.js";
import { type Files, makeFolder, removeFolder } from "../../support/folders.js";
import { createParts } from "../../support/parts.js";
import { createRepository } from "../../support/repositories.js";
import { changesOf } from "../../toolchains/load-project.js";

export const policyOf = (operator: object = {}, repository: object = {}) =>
  resolveSettings({ operator: { policy: operator }, repository: { policy: repository } }).policy;

/** Each as `decision rule path`. */
export const brief = (concerns: readonly Concern[]) =>
  concerns.map(({ decision, rule, path = "" }) => `${decision} ${rule} ${path}`.trim());

export function edited(path: string, before: string | undefined, after: string): ChangedFile {
  const version = (text: string) => ({ mode: "100644" as const, blob: text, bytes: Buffer.from(text) });
  const sides = { before: before === undefined ? undefined : version(before), after: version(after) };
  return { path, status: before ? "modified" : "added", addedLines: 1, removedLines: 1, binary: false, ...sides };
}

interface Options extends Pick<Inspection, "ticket" | "accepted"> {
  readonly policy?: object;
  /** With the project, and so with the sandbox. */
  readonly runs?: boolean;
}

/** One real repository for the calling file, on which any number of changes can be reviewed. */
export async function reviewer(files: Files, prepare?: (folder: string) => void) {
  const [home, folder] = [makeFolder(), makeFolder()];
  const parts = createParts(home);
  const source = createRepository(files, { folder });
  prepare?.(folder);
  const base = source.commit({});
  const repository = await parts.git.open(folder);
  await repository.pin();
  const spec = { repository, baseCommit: base, settings: {}, trust: "trusted", onNotice() {} } as const;
  const project = await parts.projects.load(spec);
  afterAll(async () => {
    await repository.close();
    for (const made of [home, folder]) await removeFolder(made);
  });

  return async (change: Record<string, string> | FileChange[], { policy, runs, ...rest }: Options = {}) => {
    const head = await repository.writeTree(base, Array.isArray(change) ? change : changesOf(change));
    return inspectChange({ repository, base, head, policy: policyOf(policy), ...(runs && { project }), ...rest });
  };
}
