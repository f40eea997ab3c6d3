import { type Agent, createAgent } from "../agent/agent.js";
import { recordNotices } from "../agent/between-steps.js";
import { FIX_SYSTEM_PROMPT, fixOpening } from "../agent/fix-prompt.js";
import type { Codebase, Codebases, IndexProgress } from "../codebase/codebase.js";
import { testSelector } from "../codebase/impacted-tests.js";
import { indexProgress } from "../codebase/index-progress.js";
import type { EarlierTicket } from "../codebase/ranking/related.js";
import type { Settings } from "../config/settings.js";
import { withLatestBudget } from "../domain/given-budget.js";
import { lastEntry } from "../domain/journal.js";
import { lazy } from "../domain/lazy.js";
import { pinnedBase } from "../domain/pinned-base.js";
import type { Run, WorkspaceRecord } from "../domain/run.js";
import type { ResultCache } from "../ports/cache.js";
import type { Embedder } from "../ports/embedder.js";
import type { Repository, Tree } from "../ports/git.js";
import type { ModelGateway } from "../ports/model.js";
import type { Publisher } from "../ports/publisher.js";
import type { BlobStore } from "../ports/store.js";
import type { HeldRun } from "../ports/workflow.js";
import { createProver, type Prover } from "../proof/prover.js";
import type { Project, ProjectNotice, Projects } from "../toolchains/project.js";
import { recordPolicy } from "./applied-policy.js";
import { campaignRules } from "./campaign/rules.js";
import { checkpointedChanges } from "./checkpoints.js";
import type { ForgeLink } from "./forge-link.js";
import { answeredTicket } from "./history.js";
import { OutsideTools, type ToolServerParts } from "./outside-tools.js";
import { restoreCommits } from "./stored-commits.js";
import { createToolkit, type Toolkit } from "./toolkit.js";

/** What the composition root hands the fix workflow. */
export interface FixParts extends ToolServerParts {
  readonly blobs: BlobStore;
  readonly cache: ResultCache;
  readonly publisher: Publisher;
  openRepository(run: Run): Promise<Repository>;
  codebases(): Promise<Codebases>;
  forgeFor(run: Run): Promise<ForgeLink | undefined>;
  /** The other served runs on its repository that are at work or have an open pull request. */
  neighboursOf(run: Run): Promise<readonly { readonly id: string; readonly files: readonly string[] }[]>;
  settingsFor(run: Run, base: Tree): Promise<Settings>;
  projectsFor(settings: Settings, base: Tree): Promise<Projects>;
  modelsFor(settings: Settings): Promise<ModelGateway>;
  embedderFor(settings: Settings): Embedder | undefined;
  earlierTickets(run: Run): Promise<readonly EarlierTicket[]>;
}

/** Everything that follows from the pinned base commit. */
export interface Base extends WorkspaceRecord {
  readonly tree: Tree;
  readonly settings: Settings;
  readonly project: Project;
  readonly prover: Prover;
}

/** One process's view of a fix run. Each part is opened when first needed, from the journal alone. */
export interface FixContext {
  readonly held: HeldRun;
  readonly parts: FixParts;
  repository(): Promise<Repository>;
  forge(): Promise<ForgeLink | undefined>;
  /** Cheaper than `base`, which also finds the project's modules. */
  settings(): Promise<Settings>;
  base(): Promise<Base>;
  /** The index of the base commit, without the run's edits. */
  codebase(): Promise<Codebase>;
  /** Fails whoever waits for the index. Its next use goes on with the build. */
  stopIndexing(): void;
  outsideTools(): Promise<OutsideTools>;
  toolkit(): Promise<Toolkit>;
  agent(): Promise<Agent>;
  /** Does its work once, since the settings are fixed for as long as the context lasts. */
  recordPolicy(): Promise<void>;
  /** Records the warnings and refusals that came up since the last call. */
  recordNotices(): Promise<void>;
  close(): Promise<void>;
}

export function createFixContext(parts: FixParts, held: HeldRun): FixContext {
  const closers: (() => Promise<void>)[] = [];
  const notices: ProjectNotice[] = [];

  const repository = lazy(async () => {
    const opened = await parts.openRepository(held.run);
    closers.push(() => opened.close());
    await restoreCommits(opened, held.entries, parts.blobs);
    return opened;
  });

  const tree = lazy(async () => (await repository()).tree(pinnedBase(held.entries).baseCommit));
  const settings = lazy(async () => parts.settingsFor(withLatestBudget(held), await tree()));

  let indexing = new AbortController();
  const codebase = lazy(async () => {
    const { signal } = indexing;
    const spec = { repository: await repository(), commit: pinnedBase(held.entries).baseCommit };
    // Only a service lives long enough to gain from parsing ahead.
    const symbols = held.run.request.served ? "background" : "on_demand";
    const show = indexProgress(held.announce);
    const onProgress = (progress: IndexProgress) => progress.phase === "words" && show(progress);
    return (await parts.codebases()).open({ ...spec, symbols, onProgress, signal });
  });

  const base = lazy(async () =>
    loadBase(
      parts,
      await repository(),
      codebase,
      { ...pinnedBase(held.entries), tree: await tree(), settings: await settings() },
      (notice) => (notice.kind === "progress" ? held.announce(notice.text) : notices.push(notice)),
    ),
  );

  const workbench = lazy(async () => {
    const opened = await (await base()).project.openWorkbench(await checkpointedChanges(held.entries, parts.blobs));
    closers.push(() => opened.dispose());
    // The checkpoint may hold manifests that await approval. The gate adopts them once they have it.
    await opened.adoptManifests([]);
    return opened;
  });

  const outsideTools = lazy(async () => {
    const opened = new OutsideTools(parts, held, (await settings()).mcpServers);
    closers.push(() => opened.close());
    return opened;
  });

  const toolkit = lazy(async () => {
    const opened = { repository: await repository(), base: await base(), outsideTools: (await outsideTools()).tools() };
    return createToolkit({ ...opened, held, blobs: parts.blobs, workbench, codebase });
  });

  return {
    held,
    parts,
    repository,
    forge: lazy(() => parts.forgeFor(held.run)),
    settings,
    base,
    codebase,
    stopIndexing() {
      indexing.abort();
      indexing = new AbortController();
    },
    outsideTools,
    toolkit,
    agent: lazy(async () => assembleAgent(parts, held, await base(), await toolkit(), codebase)),
    recordPolicy: lazy(async () => recordPolicy(held, (await settings()).policy)),

    recordNotices: () => recordNotices(held, notices.splice(0)),

    async close() {
      indexing.abort();
      for (const close of closers.splice(0).reverse()) await close();
    },
  };
}

async function loadBase(
  parts: FixParts,
  repository: Repository,
  codebase: () => Promise<Codebase>,
  pinned: Omit<Base, "project" | "prover">,
  onNotice: (notice: ProjectNotice) => void,
): Promise<Base> {
  const { baseCommit, tree, settings } = pinned;
  const projects = await parts.projectsFor(settings, tree);
  const trust = "trusted";
  const project = await projects.load({ repository, baseCommit, settings: settings.project, trust, onNotice });
  const prover = createProver({
    repository,
    project,
    baseCommit,
    settings: settings.proof,
    trust,
    cache: parts.cache,
    selectTests: testSelector(repository, baseCommit, codebase),
  });
  return { ...pinned, project, prover };
}

function assembleAgent(
  parts: FixParts,
  held: HeldRun,
  { tree, settings, project }: Base,
  toolkit: Toolkit,
  codebase: () => Promise<Codebase>,
): Agent {
  // Opened by the first step, since approving and publishing need no model, and so no key.
  const openModels = lazy(() => parts.modelsFor(settings));
  let models: ModelGateway | undefined;
  const agent = createAgent({
    journal: held,
    models: {
      describe: (role) => models?.describe(role),
      complete: async (request) => (await openModels()).complete(request),
    },
    budget: settings.budget,
    system: [FIX_SYSTEM_PROMPT, ...campaignRules(held.run.request.campaign)].join("\n\n"),
    opening() {
      const workingSet = lastEntry(held.entries, "working_set_chosen")?.workingSet;
      return fixOpening({ ticket: answeredTicket(held), tree, project, workingSet });
    },
    guide: lazy(async () => {
      const workingSet = lastEntry(held.entries, "working_set_chosen")?.workingSet;
      const wishes = { ticket: answeredTicket(held), workingSet };
      return (await import("../agent/guided/guide.js")).createGuide({
        ...wishes,
        tree,
        project,
        codebase: await codebase(),
      });
    }),
    batch: settings.models.batch,
    images: lazy(() =>
      Promise.all(
        (held.run.ticket.images ?? []).map(async ({ mediaType, blob }) => ({
          mediaType,
          bytes: await parts.blobs.get(blob),
        })),
      ),
    ),
    ...toolkit,
    onNotice: held.announce,
  });
  return {
    reply: agent.reply,
    async step(signal) {
      models = await openModels();
      return agent.step(signal);
    },
  };
}
