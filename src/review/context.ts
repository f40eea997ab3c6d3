import { recordNotices } from "../agent/between-steps.js";
import type { Tool } from "../agent/tool.js";
import { findSymbolTool } from "../agent/tools/index-tools.js";
import { readFileTool, searchCodeTool } from "../agent/tools/read-tools.js";
import { ToolContext } from "../agent/tools/tool-context.js";
import type { Codebases } from "../codebase/codebase.js";
import { impactedTests } from "../codebase/impacted-tests.js";
import type { Settings } from "../config/settings.js";
import type { FileChange } from "../domain/change.js";
import { keyOf } from "../domain/digest.js";
import { withLatestBudget } from "../domain/given-budget.js";
import { lazy } from "../domain/lazy.js";
import { pinnedBase } from "../domain/pinned-base.js";
import type { ReviewBriefing, ReviewRequest } from "../domain/review.js";
import type { Run } from "../domain/run.js";
import { type Change, type ChangedFile, readChange } from "../policy/changes/change.js";
import type { ResultCache } from "../ports/cache.js";
import type { Repository, Tree } from "../ports/git.js";
import type { ModelGateway } from "../ports/model.js";
import type { BlobStore } from "../ports/store.js";
import type { HeldRun } from "../ports/workflow.js";
import type { Project, ProjectNotice, Projects, Workbench } from "../toolchains/project.js";
import { diffOf, type FileDiff } from "./change/file-diff.js";
import { restoreReviewed } from "./change/restore.js";
import { briefingOf, pinnedTarget } from "./history.js";
import { askedOnce } from "./lookups.js";
import { Meanwhile } from "./meanwhile.js";

/** What the composition root hands the review workflow. */
export interface ReviewParts {
  readonly blobs: BlobStore;
  readonly cache: ResultCache;
  openRepository(run: Run): Promise<Repository>;
  /** What came before on a pull request. Asked once: the answer is kept in the journal. */
  brief(run: Run, settings: Settings): Promise<ReviewBriefing>;
  settingsFor(run: Run, tree: Tree): Promise<Settings>;
  projectsFor(settings: Settings, base: Tree): Promise<Projects>;
  modelsFor(settings: Settings): Promise<ModelGateway>;
  codebases(): Promise<Codebases>;
}

/** One process's view of a review. Each part is opened when first needed, from the journal alone. */
export class ReviewContext {
  readonly request: ReviewRequest;
  readonly meanwhile = new Meanwhile();
  readonly #closers: (() => Promise<void>)[] = [];
  readonly #answers = new Map<string, () => Promise<unknown>>();
  readonly #diffs = new WeakMap<ChangedFile, FileDiff>();
  readonly #closing = new AbortController();
  readonly #notices: ProjectNotice[] = [];

  constructor(
    readonly parts: ReviewParts,
    readonly held: HeldRun,
  ) {
    if (!held.run.request.review) throw new Error(`Run ${held.run.id} is not a review.`);
    this.request = held.run.request.review;
  }

  /** The merge base. */
  get base(): string {
    return pinnedBase(this.held.entries).baseCommit;
  }

  readonly repository = lazy(async () => {
    const opened = await this.parts.openRepository(this.held.run);
    this.#closers.push(() => opened.close());
    await restoreReviewed(opened, this.request, this.held.entries, this.parts.blobs);
    return opened;
  });

  readonly target = lazy(async () => (await this.repository()).tree(pinnedTarget(this.held.entries)));

  /** An author can choose an old merge base, so only the commands that must fit its files come from there. */
  readonly settings = lazy(async (): Promise<Settings> => {
    const settings = await this.parts.settingsFor(withLatestBudget(this.held), await this.target());
    if (pinnedTarget(this.held.entries) === this.base) return settings;
    const { project } = await this.parts.settingsFor(this.held.run, (await this.change()).base);
    return { ...settings, project };
  });

  readonly change = lazy(
    async (): Promise<Change> => readChange(await this.repository(), this.base, this.request.headCommit),
  );

  diffOf(file: ChangedFile): FileDiff {
    const diff = this.#diffs.get(file) ?? diffOf(file);
    this.#diffs.set(file, diff);
    return diff;
  }

  /** What turns base into head. */
  readonly headChanges = lazy(
    async (): Promise<readonly FileChange[]> =>
      (await this.repository()).changesBetween(this.base, this.request.headCommit),
  );

  readonly project = lazy(async (): Promise<Project> => {
    const { trust, headCommit } = this.request;
    const settings = await this.settings();
    const projects = await this.parts.projectsFor(settings, (await this.change()).base);
    return projects.load({
      repository: await this.repository(),
      baseCommit: this.base,
      settings: settings.project,
      trust,
      changeOwner: trust === "untrusted" ? headCommit : undefined,
      onNotice: (notice) => (notice.kind === "progress" ? this.held.announce(notice.text) : this.#notices.push(notice)),
    });
  });

  /** Undefined if none is set, or the pull request has used up its allowance. */
  readonly models = lazy(async (): Promise<ModelGateway | undefined> => {
    const settings = await this.settings();
    const { strong, small } = settings.models;
    const mayAsk = strong.length + small.length > 0 && briefingOf(this.held.entries).spentUsd === undefined;
    return mayAsk ? this.parts.modelsFor(settings) : undefined;
  });

  readonly baseCodebase = lazy(async () => {
    const spec = { repository: await this.repository(), commit: this.base, signal: this.#closing.signal };
    return (await this.parts.codebases()).open(spec);
  });

  /** Of head. The change lies over the base's index, in memory. */
  readonly codebase = lazy(async () => (await this.baseCodebase()).withChanges(await this.headChanges()));

  /** They show head, and run none of its code. */
  readonly readingTools = lazy(async (): Promise<Tool[]> => {
    const project = await this.project();
    const tools = new ToolContext({
      journal: this.held,
      budget: (await this.settings()).budget,
      repository: await this.repository(),
      baseCommit: this.base,
      project,
      codebase: this.baseCodebase,
      workbench: this.workbenchOf(this.headChanges).open,
    });
    return [askedOnce(searchCodeTool(tools)), readFileTool(tools), findSymbolTool({ codebase: this.codebase })];
  });

  testsNear(changedPaths: readonly string[]): Promise<readonly string[]> {
    const select = async () => {
      const [before, codebase] = [await this.baseCodebase(), await this.codebase()];
      return impactedTests({ before, codebase, project: await this.project(), changedPaths });
    };
    return this.once(["tests", changedPaths.toSorted()], select);
  }

  /** Shares the answer among all who give the same key. A failure is not remembered. */
  once<Answer>(key: readonly unknown[], make: () => Promise<Answer>): Promise<Answer> {
    const answer = this.#answers.get(keyOf(key)) ?? lazy(make);
    this.#answers.set(keyOf(key), answer);
    return answer() as Promise<Answer>;
  }

  /** A workbench of base plus `changes`, made when first asked for. It lasts until it is released or the review closes. */
  workbenchOf(changes: () => Promise<readonly FileChange[]>): { open(): Promise<Workbench>; release(): void } {
    let dispose = async () => {};
    const open = lazy(async () => {
      const opened = await (await this.project()).openWorkbench(await changes());
      dispose = lazy(() => opened.dispose());
      this.#closers.push(dispose);
      return opened;
    });
    return { open, release: () => this.meanwhile.add(dispose) };
  }

  /** The most that this review may cost. */
  async budgetUsd(): Promise<number> {
    const { budget, review } = await this.settings();
    return Math.min(budget.usd, review.usd);
  }

  recordNotices(): Promise<void> {
    return recordNotices(this.held, this.#notices.splice(0));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.meanwhile.stop();
    for (const close of this.#closers.splice(0).reverse()) await close();
  }
}
