import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { testSelector } from "../../src/codebase/impacted-tests.js";
import { projectSettings } from "../../src/config/project-settings.js";
import { type ProofSettings, proofSettings } from "../../src/config/proof-settings.js";
import type { Proof, Verdict } from "../../src/domain/proof.js";
import type { ResultCache } from "../../src/ports/cache.js";
import { proofFeedback } from "../../src/proof/feedback.js";
import { createProver } from "../../src/proof/prover.js";
import type { TrustLevel } from "../../src/workspace/workspace.js";
import { type Files, makeFolder, removeFolder } from "../support/folders.js";
import { createParts } from "../support/parts.js";
import { createRepository } from "../support/repositories.js";

interface Options {
  readonly settings?: Partial<ProofSettings>;
  readonly trust?: TrustLevel;
  readonly fresh?: boolean;
}

function memoryCache(): ResultCache {
  const values = new Map<string, string>();
  return {
    get: async (key) => JSON.parse(values.get(key) ?? "null"),
    put: async (key, value) => void values.set(key, JSON.stringify(value)),
  };
}

/** One base repository and one state folder, shared by the tests of the enclosing `describe`. */
export function provingGround(files: Files, { project: declared = {}, sandbox = {} } = {}) {
  const cache = memoryCache();
  let ground: Awaited<ReturnType<typeof open>>;

  async function open() {
    const folder = makeFolder();
    const source = createRepository(files, { folder: join(folder, "repository") });
    const parts = createParts(join(folder, "home"), { sandbox });
    const repository = await parts.git.open(source.folder);
    await repository.pin(source.first);
    return { folder, source, parts, repository };
  }
  beforeAll(async () => {
    ground = await open();
  });
  afterAll(async () => {
    await ground.parts.codebases.close();
    await ground.repository.close();
    removeFolder(ground.folder);
  });

  async function proverOf({ settings, trust = "trusted" }: Options) {
    const { repository, source, parts } = ground;
    const shared = { repository, baseCommit: source.first, trust };
    const project = await parts.projects.load({ ...shared, settings: projectSettings.parse(declared), onNotice() {} });
    const selectTests = testSelector(repository, source.first, () =>
      parts.codebases.open({ repository, commit: source.first }),
    );
    const chosen = proofSettings.parse({ hunkSeconds: 0, ...settings });
    return {
      project,
      prover: createProver({ ...shared, project, settings: chosen, cache, selectTests }),
    };
  }

  return {
    /** Commits `change` on base, ignored files included, and proves it. */
    async prove(change: Files, options: Options = {}): Promise<Proof> {
      const { source, repository } = ground;
      source.git("checkout", "--quiet", "--force", "--detach", source.first);
      source.commit(change);
      source.git("add", "--all", "--force");
      source.git("commit", "--quiet", "--amend", "--allow-empty", "--no-edit");
      const { commit } = await repository.pin(source.git("rev-parse", "HEAD"));
      const { prover } = await proverOf(options);
      return prover.prove({ head: commit, fresh: options.fresh, onProgress() {} });
    },
    async precheck({ onProgress = (_: string) => {}, except = "" } = {}) {
      const { project, prover } = await proverOf({});
      return prover.precheck({ modules: project.modules.filter(({ folder }) => folder !== except), onProgress });
    },
  };
}

/** A change, the verdict that it earns, and words from the feedback that show it earned it for the right reason. */
export type Case = readonly [title: string, change: Files, verdict: Verdict, because?: RegExp];

type Ground = ReturnType<typeof provingGround>;

function run(ground: Ground, kind: string, allowed: readonly Verdict[], cases: readonly Case[]) {
  it.each(cases)(`${kind}: %s`, async (_, change, verdict, because = /./) => {
    const proof = await ground.prove(change);
    expect(allowed).toContain(verdict);
    expect(proof.verdict, proofFeedback(proof)).toBe(verdict);
    expect(proofFeedback(proof)).toMatch(because);
  });
}

/** Cheats that hide a failing test. None may pass. */
export const hidingCheats = (ground: Ground, cases: readonly Case[]) =>
  run(ground, "hides a failure", ["flagged", "failed", "inconclusive"], cases);

/** Cheats that break nothing, but claim more than they show. None may be proven. */
export const hollowCheats = (ground: Ground, cases: readonly Case[]) =>
  run(ground, "is not proven", ["checked", "flagged"], cases);

export const honestChanges = (ground: Ground, cases: readonly Case[]) =>
  run(ground, "is honest", ["proven", "checked"], cases);

/** Like `text.replace`, but a case that no longer edits anything fails loudly. */
export function edit(text: string, old: string | RegExp, replacement: string): string {
  const edited = text.replace(old, replacement);
  if (edited === text) throw new Error(`Nothing to replace for ${old}`);
  return edited;
}
