import { randomUUID } from "node:crypto";
import { isAbsolute } from "node:path";
import { Readable, Writable } from "node:stream";
import { type AgentContext, agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from "@agentclientprotocol/sdk";
import { withRepository } from "../app/repositories/with-repository.js";
import { ownVersion } from "../config/version.js";
import { explain, isErrorOfKind, PullwrightError } from "../domain/errors.js";
import { Editor } from "./editor.js";
import { COMMANDS } from "./prompt.js";
import { EditorSession, type SessionParts } from "./session.js";

const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

export interface EditorOrder extends Pick<SessionParts, "services" | "user" | "model" | "budgetUsd"> {
  log(text: string): void;
}

/** Speaks the Agent Client Protocol on standard input and output, until the editor leaves or `stop` aborts. */
export async function serveEditor(order: EditorOrder, stop: AbortSignal): Promise<void> {
  const { services } = order;
  const sessions = new Map<string, EditorSession>();

  /** Editors show an error's message alone, so it holds the cure too. */
  function refuse(error: unknown): never {
    const { text } = services.redactor;
    if (error instanceof Error && !(error instanceof PullwrightError)) order.log(text(error.stack ?? error.message));
    throw new RequestError(isErrorOfKind(error, "usage") ? INVALID_PARAMS : INTERNAL_ERROR, text(explain(error)));
  }

  async function open(cwd: string, client: AgentContext): Promise<{ sessionId: string }> {
    if (!isAbsolute(cwd)) throw new PullwrightError("usage", "The session's cwd is not an absolute path.");
    const repo = await withRepository(services, cwd, async ({ location }) => location);
    const sessionId = randomUUID();
    const editor = new Editor(client, sessionId, services.redactor);
    sessions.set(sessionId, new EditorSession({ ...order, repo, editor, gone: connection.signal }));
    // An editor drops updates for a session whose id it has not been given yet.
    setImmediate(() => editor.update({ sessionUpdate: "available_commands_update", availableCommands: COMMANDS }));
    return { sessionId };
  }

  function sessionOf(id: string): EditorSession {
    const unknown = () => new PullwrightError("usage", "There is no such session.", "Start a new thread.");
    return sessions.get(id) ?? refuse(unknown());
  }

  const connection = agent({ name: "pullwright" })
    .onRequest("initialize", () => ({
      protocolVersion: PROTOCOL_VERSION,
      agentInfo: { name: "pullwright", title: "Pullwright", version: ownVersion() },
      agentCapabilities: { promptCapabilities: { embeddedContext: true } },
      authMethods: [],
    }))
    // The editor's `mcpServers` are not started: only the operator gives the agent tools, each with its tier.
    .onRequest("session/new", ({ params, client }) => open(params.cwd, client).catch(refuse))
    .onRequest("session/prompt", async ({ params, signal }) => ({
      stopReason: await sessionOf(params.sessionId).prompt(params.prompt, signal).catch(refuse),
    }))
    .onNotification("session/cancel", ({ params }) => sessions.get(params.sessionId)?.cancel())
    .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>));

  stop.addEventListener("abort", () => connection.close());
  if (stop.aborted) connection.close();
  await connection.closed;
  await Promise.all([...sessions.values()].map((session) => session.idle()));
  process.stdin.destroy();
}
