import { afterAll, onTestFinished } from "vitest";
import { projectSettings } from "../../src/config/project-settings.js";
import { proofSettings } from "../../src/config/proof-settings.js";
import type { FileChange } from "../../src/domain/change.js";
import type { TestReport } from "../../src/domain/test-run.js";
import { createProver } from "../../src/proof/prover.js";
import type { ProjectNotice } from "../../src/toolchains/project.js";
import { type Files, makeFolder, removeFolder } from "../support/folders.js";
import { createParts } from "../support/parts.js";
import { createRepository } from "../support/repositories.js";

interface Options {
  readonly settings?: unknown;
  readonly variables?: NodeJS.ProcessEnv;
  readonly sandbox?: object;
  readonly trust?: "trusted" | "untrusted";
  readonly isSealed?: boolean;
}

/** Loads real repositories as projects, with one state folder for the calling file. */
export function projectLoader() {
  const home = makeFolder();
  afterAll(() => removeFolder(home));

  return async (files: Files, { settings = {}, variables, sandbox, trust = "trusted", isSealed }: Options = {}) => {
    const parts = createParts(home, { variables, sandbox });
    const { folder, first } = createRepository(files);
    const repository = { ...(await parts.git.open(folder)), isSealed };
    onTestFinished(() => repository.close());
    await repository.pin(first);
    const notices: ProjectNotice[] = [];
    const project = await parts.projects.load({
      repository,
      baseCommit: first,
      settings: projectSettings.parse(settings),
      trust,
      onNotice: (notice) => notices.push(notice),
    });
    const moduleIn = (path = ".") => {
      const module = project.modules.find((candidate) => candidate.folder === path);
      if (!module) throw new Error(`No module in ${path}`);
      return module;
    };
    const open = async (changes: Record<string, string> = {}) => {
      const workbench = await project.openWorkbench(changesOf(changes));
      onTestFinished(() => workbench.dispose());
      return workbench;
    };
    const prove = async (changes: Record<string, string>) => {
      const tree = await repository.writeTree(first, changesOf(changes));
      const author = { name: "Test", email: "test@example.com" };
      const head = await repository.commit({ tree, parent: first, message: "Change", author, at: 0 });
      return createProver({
        repository,
        project,
        baseCommit: first,
        trust: "trusted",
        settings: proofSettings.parse({ hunkSeconds: 0 }),
        cache: { get: async () => undefined, put: async () => {} },
        selectTests: async () => [],
      }).prove({ head, onProgress() {} });
    };
    return { project, notices, moduleIn, open, prove };
  };
}

export function changesOf(files: Record<string, string>): FileChange[] {
  return Object.entries(files).map(([path, text]) => ({ path, mode: "100644", content: Buffer.from(text) }));
}

export const statusesOf = ({ tests }: TestReport) => Object.fromEntries(tests.map(({ id, status }) => [id, status]));

export const manifest = (fields: object) => JSON.stringify({ name: "app", version: "1.0.0", ...fields }, null, 2);

/** A file with one node:test test. */
export const nodeTest = (name: string, body: string) =>
  `const assert = require("node:assert");\nrequire("node:test")(${JSON.stringify(name)}, async () => { ${body} });\n`;
