import { expect, test } from "vitest";
import type { ModelGateway } from "../../../src/ports/model.js";
import type { ReviewMemory } from "../../../src/ports/review-memory.js";
import { createAsk } from "../../../src/review/learning/ask.js";
import { answerReplies } from "../../../src/review/posting/answers.js";
import type { Desk, PullRequestNote } from "../../../src/review/posting/desk.js";

/** A question waits in a finding's thread, and the provider fails at this cost. */
function outage(costUsd: number) {
  const charged: number[] = [];
  const models = {
    describe: () => ({ maxOutputTokens: 100, maxCostUsd: () => 0.1 }),
    complete: async () => ({ ok: false, failure: "unavailable", reason: "It is down.", charges: [{ costUsd }] }),
  } as unknown as ModelGateway;
  const ask = createAsk(models, { charge: async (usd: number) => void charged.push(usd) } as ReviewMemory, 0.5);
  const note = {
    value: {} as PullRequestNote,
    update: async (change: PullRequestNote) => void Object.assign(note.value, change),
  };
  const author = { id: "author", name: "author" };
  const thread = { comments: [{ id: "1", author, body: "Why?", createdAt: 1 }] };
  const findings = [{ fate: "open", finding: { fingerprint: "f", path: "a.js", line: 1, endLine: 1 } }];
  const parts = { note, findings, comments: [], self: { id: "bot" }, live: { author }, threadsMarked: () => [thread] };
  const look = () =>
    answerReplies(parts as unknown as Desk, { open: async () => ({ limit: 1, ask }), read: async () => "" });
  return { look, note, charged };
}

test("an outage that cost nothing uses up no answer, and is tried again", async () => {
  const { look, note } = outage(0);
  for (const _ of [1, 2]) await expect(look()).rejects.toMatchObject({ failure: "unavailable" });
  expect(note.value).toEqual({ replies: 0 });
});

test("a failure that was paid for is not tried again", async () => {
  const { look, note, charged } = outage(0.1);
  for (const _ of [1, 2]) await look();
  expect([charged, note.value.replies]).toEqual([[0.1], 1]);
});
