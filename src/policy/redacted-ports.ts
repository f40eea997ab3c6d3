import type { Message } from "../domain/conversation.js";
import { exposeInvisible } from "../domain/invisible.js";
import type { ForgeRepository } from "../ports/forge.js";
import type { ModelGateway } from "../ports/model.js";
import type { Publisher } from "../ports/publisher.js";
import type { Store } from "../ports/store.js";
import type { Workflow } from "../ports/workflow.js";
import type { Redactor } from "./redaction.js";

/** Stored test results are compared with fresh ones by these. */
const TEST_IDENTITY: ReadonlySet<string> = new Set(["id", "name", "file"]);
/** A provider's opaque proof of its own thinking, and the paths of a checkpoint. */
const OPAQUE: ReadonlySet<string> = new Set(["signature", "redactedData", "reasoningEncryptedContent", "changes"]);

/** Redacts before the journal is written, so the terminal, the conversation and the commit all see the stored text. */
export function redactedJournal(workflow: Workflow, redactor: Redactor): Workflow {
  return (held) =>
    workflow({
      entries: held.entries,
      get run() {
        return held.run;
      },
      append: (events) => held.append(redactor.deep(events, OPAQUE)),
      announce: (text) => held.announce(redactor.text(text)),
      pendingSignals: () => held.pendingSignals(),
    });
}

/** Changed files are stored as they are: they are the change, and the policy refuses one that adds a secret. */
export function redactedStore(store: Store, redactor: Redactor): Store {
  const { runs, inbox, cache, audit } = store;
  return {
    ...store,
    runs: { ...runs, create: (run, options) => runs.create({ ...run, ticket: redactor.deep(run.ticket) }, options) },
    inbox: { ...inbox, post: (runId, item) => inbox.post(runId, redactor.deep(item)) },
    audit: { ...audit, record: (note) => audit.record(redactor.deep(note)) },
    cache: { ...cache, put: (key, value) => cache.put(key, redactor.deep(value, TEST_IDENTITY)) },
  };
}

/** Also shows the model the characters that a person reading the same file would not see. */
export function redactedModels(models: ModelGateway, redactor: Redactor): ModelGateway {
  const clean = (text: string): string => exposeInvisible(redactor.text(text));
  const cleanMessage = (message: Message): Message => {
    if (message.role === "user") return { ...message, text: clean(message.text) };
    if (message.role === "assistant") return message;
    return { ...message, results: message.results.map((result) => ({ ...result, output: clean(result.output) })) };
  };
  // The history only grows, so each message is scanned once.
  const cleaned = new WeakMap<Message, Message>();
  const cleanOnce = (message: Message): Message => {
    const known = cleaned.get(message) ?? cleanMessage(message);
    cleaned.set(message, known);
    return known;
  };
  return {
    describe: (role) => models.describe(role),
    complete: (request) => models.complete({ ...request, messages: request.messages.map(cleanOnce) }),
  };
}

export function redactedPublisher(publisher: Publisher, redactor: Redactor): Publisher {
  return { publish: (runId, pullRequest) => publisher.publish(runId, redactor.deep(pullRequest)) };
}

export function redactedForge(forge: ForgeRepository, { text, deep }: Redactor): ForgeRepository {
  const writers: Partial<ForgeRepository> = {
    createPullRequest: (request) => forge.createPullRequest(deep(request)),
    updatePullRequest: (number, wording) => forge.updatePullRequest(number, deep(wording)),
    reply: (number, thread, body, marker) => forge.reply(number, thread, text(body), marker),
    setProofStatus: (commit, status) => forge.setProofStatus(commit, deep(status)),
    commentOnLine: (number, comment) => forge.commentOnLine(number, deep(comment)),
    endThread: (number, thread, ending) => forge.endThread(number, thread, deep(ending)),
    setReviewStatus: (pullRequest, status) => forge.setReviewStatus(pullRequest, deep(status)),
    discussion(number) {
      const discussion = forge.discussion(number);
      return {
        list: () => discussion.list(),
        create: (body, marker) => discussion.create(text(body), marker),
        edit: (id, body, marker) => discussion.edit(id, text(body), marker),
      };
    },
  };
  return { ...forge, ...writers };
}
