import { setTimeout as sleep } from "node:timers/promises";
import { Turns } from "../domain/turns.js";
import type { Notification, Notifier } from "../ports/notifier.js";
import { openEndpoint, type Variables } from "./endpoint.js";

/** Slack takes one message a second. */
const GAP_MS = 1000;

const HEADLINES: Readonly<Record<Notification["event"], string>> = {
  approval_needed: "Needs an approval",
  handed_back: "Needs a person",
  blocked: "Blocked",
  ready_for_review: "Ready for review",
  canary_withdrawn: "A canary was withdrawn",
  cost_anomaly: "Unusual cost",
  hand_back_spike: "Many hand-backs",
  egress_refused: "A sandbox was refused a host",
};

export function createSlackNotifier(variables: Variables, urlVariable: string): Notifier {
  const post = openEndpoint(variables, urlVariable);
  const turns = new Turns();
  let freeAt = 0;
  return {
    name: `slack:${urlVariable}`,
    send: (notification) =>
      turns.take(async () => {
        await sleep(Math.max(0, freeAt - Date.now()));
        freeAt = Date.now() + GAP_MS;
        await post({ text: textOf(notification), unfurl_links: false, unfurl_media: false });
      }),
  };
}

const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function textOf({
  event,
  runId,
  repository,
  title,
  reason,
  questions,
  ticketUrl,
  pullRequestUrl,
}: Notification): string {
  const link = (url: string | undefined, label: string): string[] =>
    url && /^https?:\/\//.test(url) ? [`<${escaped(url).replaceAll("|", "%7C")}|${label}>`] : [];
  const footer = [...link(pullRequestUrl, "Pull request"), ...link(ticketUrl, "Ticket"), `Run \`${runId}\``];
  const lines = [`*${HEADLINES[event]}* in ${repository}: ${title}`, reason, ...questions.map((text) => `• ${text}`)];
  return [...lines.filter(Boolean).map(escaped), footer.join(" · ")].join("\n");
}
