import { randomUUID } from "node:crypto";
import { driveRun } from "../app/runs/drive-run.js";
import { findRun } from "../app/runs/find-run.js";
import { applyChange } from "../app/runs/run-change.js";
import { runRecord } from "../app/runs/run-record.js";
import { approveRun, cancelRun } from "../app/runs/steer-run.js";
import { reportStatus } from "../app/service/status-comment.js";
import type { Services } from "../app/services.js";
import { sendTraces } from "../app/telemetry/traces.js";
import { explain } from "../domain/errors.js";
import { lastEntry } from "../domain/journal.js";
import type { Run } from "../domain/run.js";
import { plural } from "../domain/text.js";
import { mayApprove } from "../fix/approvals.js";
import type { Editor } from "./editor.js";
import { outcomeOf } from "./outcome.js";
import { type RunView, shownAsCode } from "./run-view.js";

export interface TaskParts {
  readonly services: Services;
  readonly editor: Editor;
  readonly user: string;
  /** The editor has left. The run is then let go as it stands, and `pullwright runs resume` takes it up. */
  readonly gone: AbortSignal;
}

/** One run, and the person in the editor who steers it. */
export class Task {
  #applied = false;

  constructor(
    private readonly parts: TaskParts,
    private readonly view: RunView,
  ) {}

  /** Once its change is in the working tree, or it was cancelled, the next prompt is another task. */
  async openRun(): Promise<Run | undefined> {
    const run = await this.#run();
    return this.#applied || run.finalStatus === "abandoned" ? undefined : run;
  }

  /** Works until the run rests and asks for nothing that the person grants, then offers its result. */
  async work(cancelled: AbortSignal): Promise<void> {
    const { services, editor } = this.parts;
    const { run } = this.view;
    do await this.#drive(cancelled);
    while (await this.#askForApproval(cancelled));
    for (const tell of [() => reportStatus(services, run), () => sendTraces(services)]) {
      await tell().catch((error: unknown) => editor.say(`Warning: ${explain(error)}`));
    }
    const record = await runRecord(services, run.id);
    editor.say(outcomeOf(record));
    if (record.finalStatus !== "ready_for_review") return;

    const title = "Apply the change to your working tree";
    const call = { toolCallId: randomUUID(), title, kind: "edit", content: await this.view.diffs()() } as const;
    const answer = await editor.ask({ call, yes: "Apply", no: "Leave it on the branch" }, cancelled);
    if (answer === "yes") await this.apply();
    else editor.say("Not applied. Send /apply to take it, or say what should change.");
  }

  async apply(): Promise<void> {
    const run = await this.#run();
    const files = await applyChange(this.parts.services, run);
    this.#applied = true;
    const caveat = run.finalStatus === "ready_for_review" ? "" : " This change has not passed a proof.";
    this.parts.editor.say(`Changed ${plural(files.length, "file")}, without staging or committing.${caveat}`);
  }

  #run(): Promise<Run> {
    return findRun(this.parts.services, this.view.run.id);
  }

  async #drive(cancelled: AbortSignal): Promise<void> {
    const { services, user, gone } = this.parts;
    const { run } = this.view;
    const drive = () => driveRun(services, run.id, { observer: this.view, signal: gone, overrides: {} });
    let cancelling: Promise<void> | undefined;
    const cancel = (): void => {
      // The editor's leaving aborts its requests too, and is no cancellation.
      cancelling = Promise.resolve().then(() => (gone.aborted ? undefined : cancelRun(services, run, user)));
      cancelling.catch(() => {});
    };
    await this.view.catchUp();
    if (cancelled.aborted) cancel();
    else cancelled.addEventListener("abort", cancel);
    try {
      await cancelling;
      await drive();
    } finally {
      cancelled.removeEventListener("abort", cancel);
    }
    // A cancellation that came just as the run rested must not lie in wait for its next turn.
    if (cancelling) await cancelling.then(drive);
    await this.view.catchUp();
  }

  /** Whether there is something for the run to take up: an approval, or a cancellation. */
  async #askForApproval(cancelled: AbortSignal): Promise<boolean> {
    const { services, editor, user, gone } = this.parts;
    const run = await this.#run();
    const request = lastEntry(await services.store.journals.read(run.id), "approval_requested");
    if (run.status !== "waiting" || !request) return false;
    if (!mayApprove(request, user)) {
      editor.say(`${request.reason}\n\nThey can do that with \`pullwright runs approve ${run.id}\`.`);
      return false;
    }
    const call = { toolCallId: randomUUID(), title: "Approve the next step", content: [shownAsCode(request.reason)] };
    const answer = await editor.ask({ call, yes: "Approve", no: "Not now" }, cancelled);
    if (answer === "yes") await approveRun(services, await this.#run(), user, request.subject);
    return answer === "yes" || (cancelled.aborted && !gone.aborted);
  }
}
