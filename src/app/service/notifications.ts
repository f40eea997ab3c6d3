import { keyOf } from "../../domain/digest.js";
import { inert } from "../../domain/inert.js";
import type { Run } from "../../domain/run.js";
import { clipMiddle, oneLine } from "../../domain/text.js";
import { recorded } from "../../policy/audited-ports.js";
import type { Notification, Notifier } from "../../ports/notifier.js";
import { askerOf, effectRecorder } from "../audit/effects.js";
import type { Services } from "../services.js";
import { openNote } from "./notes.js";
import { type Phase, type Standing, standingOf } from "./standing.js";

const EVENTS: Partial<Record<Phase, Notification["event"]>> = {
  needs_approval: "approval_needed",
  needs_answer: "handed_back",
  blocked: "blocked",
  ready: "ready_for_review",
};

type Sender = Pick<Services, "store" | "redactor">;

/** Tells each notifier that has not heard it yet that the run needs a person, or that its pull request is ready. */
export async function notify(services: Sender, notifiers: readonly Notifier[], runId: string): Promise<void> {
  const { store } = services;
  const run = notifiers.length > 0 ? await store.runs.get(runId) : undefined;
  const notification = run && notificationOf(services, await standingOf(store, run));
  if (run && notification) await deliver(store, notifiers, run, runId, notification);
}

/** What each notifier has heard is remembered under `subject`. */
export async function deliver(
  store: Services["store"],
  notifiers: readonly Notifier[],
  run: Run,
  subject: string,
  notification: Notification,
): Promise<void> {
  const sent = await openNote(store, "notified", subject);
  const failures: unknown[] = [];
  for (const notifier of notifiers) {
    const key = keyOf(notifier.name, notification.id);
    if (sent.value.keys?.includes(key)) continue;
    try {
      const effect = { action: "notification.send", target: notifier.name, detail: { event: notification.event } };
      await recorded(effectRecorder(store, askerOf(run)), effect, () => notifier.send(notification));
      await sent.update({ keys: [...(sent.value.keys ?? []), key] });
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}

function notificationOf({ redactor }: Sender, standing: Standing): Notification | undefined {
  const { run, phase, pullRequest, handBack, steerings } = standing;
  const event = EVENTS[phase];
  if (!event) return undefined;
  const { forge, tracked, repo } = run.request;
  return {
    // The same trouble again, after a person has stepped in, is news.
    id: event === "ready_for_review" ? keyOf(run.id, event) : keyOf(run.id, event, run.reason, steerings),
    event,
    runId: run.id,
    repository: redactor.text(forge?.path ?? repo),
    title: inert(oneLine(redactor.text(run.ticket.title), 200)),
    reason: inert(clipMiddle(redactor.text(run.reason ?? ""), 1500)),
    questions: (handBack?.questions ?? []).slice(0, 10).map((text) => inert(oneLine(redactor.text(text), 500))),
    ticketUrl: tracked?.url,
    pullRequestUrl: pullRequest?.url,
  };
}
