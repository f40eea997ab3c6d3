import { useState } from "preact/hooks";
import type { RunStory } from "../../src/domain/run-story.js";
import { post } from "../core/api.js";
import { dollars } from "../core/format.js";
import { useAction } from "../core/use-api.js";
import { Dialog } from "../ui/controls.js";
import { Failure } from "../ui/states.js";

type Form = "answer" | "budget" | "cancel";

/** It is drawn anew whenever the run's standing changes, which is how a sent request is seen to be taken. */
export function Steering({ story, onSteered }: { readonly story: RunStory; onSteered(): void }) {
  const { run, approval, handBack, outcome, budget } = story;
  const [form, setForm] = useState<Form>();
  const [sent, setSent] = useState(false);
  const { run: attempt, busy, error } = useAction();
  const send = (verb: string, body?: object) =>
    attempt(async () => {
      await post(`/runs/${run.runId}/${verb}`, body);
      setForm(undefined);
      setSent(true);
      onSteered();
    });
  const button = (label: string, onClick: () => void, kind = "") => (
    <button type="button" class={`button ${kind}`} disabled={busy} onClick={onClick}>
      {label}
    </button>
  );

  const isOver = run.phase === "stopped" || run.phase === "superseded" || outcome !== undefined;
  const isDelivered = run.status === "ended" && run.finalStatus === "ready_for_review";
  if (isOver || (isDelivered && run.kind !== "fix")) return null;
  const isStopped = run.phase === "needs_answer" || run.phase === "blocked" || run.phase === "deferred";
  const ranOut = handBack?.cause === "budget";
  const mayAnswer = run.kind === "fix" && run.finalStatus !== null;
  const answer = run.phase === "needs_answer" ? "Answer" : "Ask for changes";

  const submit = (verb: string, bodyOf: (value: string) => object) => (event: SubmitEvent) => {
    event.preventDefault();
    void send(verb, bodyOf(String(new FormData(event.target as HTMLFormElement).get("value"))));
  };
  const confirm = (label: string) => (
    <>
      <Failure error={error} />
      <div class="controls">
        <button type="submit" class="button primary" disabled={busy}>
          {label}
        </button>
      </div>
    </>
  );
  const close = () => setForm(undefined);

  return (
    <>
      <div class="controls steering">
        {approval && button("Approve", () => send("approve", { subject: approval.subject }), "primary")}
        {run.interrupted && button("Resume", () => send("resume"), "primary")}
        {ranOut && button("Retry with a new budget", () => setForm("budget"), "primary")}
        {mayAnswer && button(answer, () => setForm("answer"), run.phase === "needs_answer" && !ranOut ? "primary" : "")}
        {isStopped && button("Retry", () => send("resume"), run.phase === "blocked" ? "primary" : "")}
        {!isDelivered && button("Cancel run", () => setForm("cancel"))}
        <span class="muted" role="status">
          {sent && "Sent. The run takes it up next."}
        </span>
      </div>
      {!form && <Failure error={error} />}
      {form === "answer" && (
        <Dialog title={answer} onClose={close}>
          <form class="stack" onSubmit={submit("revise", (text) => ({ text }))}>
            <label class="field">
              What the agent should know or do
              <textarea name="value" rows={6} required autofocus />
              <small>{handBack?.questions.join(" ") || "It goes on from the files as they are."}</small>
            </label>
            {confirm("Send")}
          </form>
        </Dialog>
      )}
      {form === "budget" && (
        <Dialog title="Retry with a new budget" onClose={close}>
          <form class="stack" onSubmit={submit("resume", (usd) => ({ budgetUsd: Number(usd) }))}>
            <label class="field">
              Budget in dollars, for the whole run
              <input name="value" type="number" min="0.01" step="0.01" required autofocus />
              <small>
                {dollars(run.costUsd)} of {dollars(budget.usd)} is spent.
              </small>
            </label>
            {confirm("Retry")}
          </form>
        </Dialog>
      )}
      {form === "cancel" && (
        <Dialog title="Cancel this run?" onClose={close}>
          <p>It stops for good, and cannot be retried. Its work so far stays readable here.</p>
          <Failure error={error} />
          <div class="controls">
            {button("Yes, cancel it", () => send("cancel"), "danger")}
            {button("Keep it", close)}
          </div>
        </Dialog>
      )}
    </>
  );
}
