import type { FileChange } from "../domain/change.js";
import { decodeText, utf16Encoding } from "../domain/text.js";
import type { Repository } from "../ports/git.js";
import type { Project } from "../toolchains/project.js";
import type { FileRole, Module } from "../toolchains/toolchain.js";

const MAX_TEXT_BYTES = 2 * 1024 * 1024;

/** A file's text on two trees: undefined where it is absent, and empty where it is binary or huge. */
export interface EditedText {
  readonly path: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
}

export interface ChangedFile extends EditedText {
  readonly role: FileRole;
  readonly module: Module | undefined;
  readonly onBase: FileChange;
  readonly onHead: FileChange;
  /** On base plus the change's tests. */
  readonly withNewTests: FileChange;
  /** On head with base's tests. */
  readonly withOldTests: FileChange;
}

export async function readChange(
  repository: Repository,
  project: Project,
  base: string,
  head: string,
): Promise<ChangedFile[]> {
  const [forward, backward] = await Promise.all([
    repository.changesBetween(base, head),
    repository.changesBetween(head, base),
  ]);
  const originals = new Map(backward.map((change) => [change.path, change]));
  return forward.map((onHead) => {
    const { path } = onHead;
    const onBase = originals.get(path) ?? { path, deleted: true };
    const file = { path, role: project.roleOf(path), module: project.moduleOf(path), onBase, onHead };
    return { ...file, before: textOf(onBase), after: textOf(onHead), ...crossings(file) };
  });
}

export const isTestSide = (role: FileRole): boolean =>
  role === "test" || role === "fixture" || role === "runner_config";

/** Whether the change touches test code in this file, which may be a source file with tests inside. */
export const changesTests = (file: ChangedFile): boolean =>
  isTestSide(file.role) || (file.role === "source" && file.withNewTests !== file.onBase);

export function textOf(change: FileChange): string | undefined {
  if ("deleted" in change) return undefined;
  const { content } = change;
  const readable = content.length <= MAX_TEXT_BYTES && (!content.includes(0) || utf16Encoding(content));
  return readable ? decodeText(content) : "";
}

/**
 * The runner's configuration travels with the tests, so that a test cannot fail on the second tree merely for want of
 * a hook or a fixture that head declares there.
 */
export function crossings({
  path,
  role,
  module,
  onBase,
  onHead,
}: Pick<ChangedFile, "path" | "role" | "module" | "onBase" | "onHead">) {
  if (isTestSide(role)) return { withNewTests: onHead, withOldTests: onBase };
  if (role === "docs") return { withNewTests: onHead, withOldTests: onHead };
  if (role === "manifest") {
    const withNewTests = blend(onBase, onHead, (before, after) => module?.withTestDependencies?.(path, before, after));
    return { withNewTests, withOldTests: onHead };
  }
  const graft = (source: string, tests: string) => module?.graftTests?.(path, source, tests);
  return { withNewTests: blend(onBase, onHead, graft), withOldTests: blend(onHead, onBase, graft) };
}

function blend(
  main: FileChange,
  other: FileChange,
  mix: (main: string, other: string) => string | undefined,
): FileChange {
  if ("deleted" in main || "deleted" in other) return main;
  const text = Buffer.from(main.content).toString();
  const mixed = mix(text, Buffer.from(other.content).toString());
  return mixed === undefined || mixed === text ? main : { ...main, content: Buffer.from(mixed) };
}
