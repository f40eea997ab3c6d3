import { readdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Codebase, CodebaseSpec } from "../../../src/codebase/codebase.js";
import { createCodebases } from "../../../src/codebase/codebases.js";
import type { FileChange } from "../../../src/domain/change.js";
import { createGit } from "../../../src/git/git.js";
import { createLocalHost } from "../../../src/host/local-host.js";
import type { Repository } from "../../../src/ports/git.js";
import { type Files, temporaryFolder } from "../../support/folders.js";
import { createRepository } from "../../support/repositories.js";

export const changesOf = (files: Files): FileChange[] =>
  Object.entries(files).map(([path, content]) =>
    content === null ? { path, deleted: true } : { path, mode: "100644", content: Buffer.from(content) },
  );

export async function openRepository(location: string, home = temporaryFolder()) {
  const repository = await createGit({ folder: join(home, "mirrors"), host: createLocalHost(process.env) }).open(
    location,
  );
  onTestFinished(() => repository.close());
  return repository;
}

/** A process's indexes, and the names of its files for `repository`. */
export function indexesOf(repository: Repository, home = temporaryFolder()) {
  const codebases = createCodebases({ folder: home });
  onTestFinished(() => codebases.close());
  const folder = join(home, "index", repository.id);
  /** Also tells how many blobs it had to read. */
  const open = async (commit: string, spec: Partial<CodebaseSpec> = {}) => {
    let read = 0;
    const onProgress: CodebaseSpec["onProgress"] = ({ phase, total }) => {
      if (phase === "words") read = total;
    };
    return { ...(await codebases.open({ repository, commit, onProgress, ...spec })), read };
  };
  const stored = (kind: string) =>
    readdirSync(folder)
      .filter((name) => name.endsWith(kind))
      .map((name) => join(folder, name));
  return { home, folder, codebases, open, stored };
}

/** A repository whose later commits are made in its mirror, which starts no process. */
export async function indexScene(files: Files) {
  const source = createRepository(files);
  const repository = await openRepository(source.folder);
  const { commit: first } = await repository.pin();
  const commit = async (parent: string, changes: Files | FileChange[]) => {
    const tree = await repository.writeTree(parent, Array.isArray(changes) ? changes : changesOf(changes));
    return repository.commit({ tree, parent, message: "Change", author: { name: "T", email: "t@example.com" }, at: 0 });
  };
  return { source, repository, first, commit, ...indexesOf(repository) };
}

export const numbered = (count: number, text: (file: number) => string): Files =>
  Object.fromEntries(Array.from({ length: count }, (_, file) => [`part${file % 7}/file${file}.txt`, text(file)]));

/** All that the words' index says about `terms`. */
export function wordAnswers({ files }: Pick<Codebase, "files">, terms: readonly string[]) {
  const weights = new Map(terms.map((term, place) => [term, 1 + (place % 3)]));
  return {
    count: files.fileCount,
    files: Array.from(files.paths(), (path) => files.file(path)),
    holders: terms.map((term) => [files.frequency(term), files.filesWith(term)]),
    best: files.rank(weights, { limit: 1000 }),
    some: files.rank(weights, { limit: 3, accept: (path) => path.length % 2 === 0 }),
  };
}
