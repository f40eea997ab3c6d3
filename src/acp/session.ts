import type { ContentBlock, StopReason } from "@agentclientprotocol/sdk";
import { orderFor } from "../app/runs/order.js";
import { findOrCreateFix } from "../app/runs/start-fix.js";
import { retryRun, reviseRun } from "../app/runs/steer-run.js";
import { PullwrightError } from "../domain/errors.js";
import type { Run, RunRequest } from "../domain/run.js";
import { type Prompt, readPrompt, ticketOf } from "./prompt.js";
import { RunView } from "./run-view.js";
import { Task, type TaskParts } from "./task.js";

export interface SessionParts extends TaskParts, Pick<RunRequest, "repo" | "model" | "budgetUsd"> {}

/** One thread in the editor. Its first prompt starts a run, and later ones answer or revise that run. */
export class EditorSession {
  #task: Task | undefined;
  #turn: { readonly stop: AbortController; readonly done: Promise<unknown> } | undefined;

  constructor(private readonly parts: SessionParts) {}

  async prompt(blocks: readonly ContentBlock[], request: AbortSignal): Promise<StopReason> {
    if (this.#turn)
      throw new PullwrightError("usage", "The last prompt is still being worked on.", "Wait, or stop it.");
    const stop = new AbortController();
    const cancelled = AbortSignal.any([stop.signal, request]);
    const done = this.#take(readPrompt(blocks, this.parts.repo), cancelled);
    this.#turn = { stop, done };
    try {
      await done;
    } catch (error) {
      // The protocol wants `cancelled`, whatever cancelling made fail.
      if (!cancelled.aborted) throw error;
    } finally {
      await this.parts.editor.sent();
      this.#turn = undefined;
    }
    return cancelled.aborted ? "cancelled" : "end_turn";
  }

  cancel(): void {
    this.#turn?.stop.abort();
  }

  async idle(): Promise<void> {
    await this.#turn?.done.catch(() => {});
  }

  async #take(prompt: Prompt, cancelled: AbortSignal): Promise<void> {
    const { services, user } = this.parts;
    const task = this.#task;
    const run = await task?.openRun();
    if (prompt.command === "apply" || prompt.command === "resume") {
      if (!task || !run) {
        throw new PullwrightError("usage", `No run is open, so there is nothing to ${prompt.command}.`, "Send a task.");
      }
      if (prompt.command === "apply") return task.apply();
      await retryRun(services, run, user);
    } else if (run && prompt.command !== "new") {
      await reviseRun(services, run, user, prompt.text && [prompt.text, prompt.context].join("\n\n"));
    } else {
      this.#task = new Task(this.parts, new RunView(services, this.parts.editor, await this.#start(prompt)));
    }
    await this.#task?.work(cancelled);
  }

  /** From the files as they are saved, which is what the person is looking at. */
  async #start(prompt: Prompt): Promise<Run> {
    const { services, repo, model, budgetUsd, user } = this.parts;
    const wish = { repo, model, budgetUsd, requestedBy: user, includeUncommitted: true, again: true };
    return (await findOrCreateFix(services, await orderFor(services, { ...wish, ticket: ticketOf(prompt) }))).run;
  }
}
