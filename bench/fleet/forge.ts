import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { sendJson } from "../../test/support/fake-model-server.js";
import { BOT, forgeRoutes, type Item, stamped, WRITER } from "./forge-api.js";
import { gitHost } from "./git-host.js";

export const HOOK_SECRET = "a-secret-only-for-the-benchmark";
const NUMBER = /\/(\d+|[0-9a-f]{40})(?=\/|$)/g;

type Files = Readonly<Record<string, string>>;

/** A stand-in for Gitea with any number of repositories, and the people and the CI who use it. */
export async function startForge(folder: string, filesOf: (path: string) => Files) {
  const git = gitHost(folder, filesOf);
  const repositories = new Map<string, Item[]>();
  const awaited = new Map<Item, { words: RegExp; resolve(): void }>();
  const counts = { requests: 0, polls: 0, looks: 0 };
  const beforeMerge = new Map<string, () => Promise<unknown>>();
  const unknownRoutes = new Set<string>();
  const hook = { url: "" };

  function add(path: string, fields: Pick<Item, "title" | "body" | "user"> & Partial<Item>): Item {
    const items = repositories.get(path) ?? [];
    const number = items.length + 1;
    const html_url = `${url}/${path}/${fields.head ? "pulls" : "issues"}/${number}`;
    const item: Item = { number, html_url, state: "open", comments: [], reviews: [], ...stamped(), ...fields };
    repositories.set(path, [...items, item]);
    return item;
  }

  async function addPullRequest(path: string, fields: Parameters<typeof add>[1], label: string, sha: string) {
    const main = await git.mainOf(path);
    const sides = {
      head: { label, sha, repo_id: 1 },
      base: { label: "main", sha: main, repo_id: 1 },
      merge_base: main,
    };
    return add(path, { ...fields, ...sides, draft: fields.title.startsWith("WIP:"), mergeable: true, merged: false });
  }

  async function deliver(path: string, event: string, payload: object): Promise<void> {
    const body = JSON.stringify({ ...payload, repository: { full_name: path }, sender: WRITER });
    const signature = createHmac("sha256", HOOK_SECRET).update(body).digest("hex");
    const headers = { "x-gitea-event": event, "x-gitea-delivery": randomUUID(), "x-gitea-signature": signature };
    // A kept connection could be closed by the server just as it is used, and a forge does not deliver twice.
    const response = await fetch(hook.url, { method: "POST", headers: { ...headers, connection: "close" }, body });
    if (!response.ok) throw new Error(`A delivery was answered with ${response.status}.`);
    await response.text();
  }

  function merge(path: string, item: Item): Promise<void> {
    const merged = {
      merged: true,
      merged_by: WRITER,
      merged_at: stamped().updated_at,
      merge_commit_sha: item.head?.sha,
    };
    Object.assign(item, merged, { state: "closed" });
    return deliver(path, "pull_request", { action: "closed", pull_request: item });
  }

  const routes = forgeRoutes({
    openPullRequest: async (path, fields, branch) =>
      addPullRequest(path, fields, branch, await git.tip(path, `refs/heads/${branch}`)),
    onReady: (path, item) =>
      beforeMerge
        .get(path)?.()
        .then(() => merge(path, item))
        .catch(console.error),
    onComment(_path, item, body) {
      if (awaited.get(item)?.words.test(body)) awaited.get(item)?.resolve();
    },
  });

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams: query } = new URL(request.url ?? "", url);
    const [, clonePath] = /^\/(.+)\.git\//.exec(pathname) ?? [];
    if (clonePath) return git.serve(clonePath, request, response);
    counts.requests++;
    if (pathname === "/api/v1/user") return sendJson(response, 200, BOT);
    const [, path = "", below = ""] = /^\/api\/v1\/repos\/([^/]+\/[^/]+)(.*)$/.exec(pathname) ?? [];
    const name = `${request.method} ${below.replace(NUMBER, "/N")}`;
    if (query.has("assigned_by") || name === "GET /pulls") counts.polls++;
    if (name === "GET /pulls/N") counts.looks++;
    const numbers = Array.from(below.matchAll(NUMBER), ([, number]) => Number(number));
    const items = repositories.get(path) ?? [];
    const json = JSON.parse((await text(request)) || "{}");
    const call = { path, items, query, json, item: items[(numbers[0] ?? 0) - 1] as Item, id: numbers.at(-1) ?? 0 };
    const answer = Number(query.get("page")) > 1 ? [] : await routes[name]?.(call);
    if (answer === undefined) unknownRoutes.add(name);
    sendJson(response, answer === undefined ? 404 : 200, answer ?? {});
  }

  const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) =>
    handle(request, response).catch((error: unknown) => response.destroy(new Error(String(error)))),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  async function untilTold(path: string, item: Item, words: RegExp, event: string, payload: object): Promise<void> {
    const told = new Promise<void>((resolve) => awaited.set(item, { words, resolve }));
    await deliver(path, event, payload);
    await told;
    awaited.delete(item);
  }

  return {
    url,
    hook,
    counts,
    unknownRoutes,
    close: () => server.close().closeAllConnections(),
    /** From the label to the ticket's word that its pull request was merged. */
    async fix(
      path: string,
      ticket: Pick<Item, "title" | "body">,
      whileOpen = (): Promise<unknown> => sleep(500),
    ): Promise<void> {
      beforeMerge.set(path, whileOpen);
      const issue = add(path, {
        ...ticket,
        user: WRITER,
        labels: [{ id: 1, name: "pullwright" }],
        repository: { id: 1 },
      });
      await untilTold(path, issue, /pull request was merged/, "issues", { action: "label_updated", issue });
      issue.state = "closed";
    },
    /** From its opening to a summary that holds `words`. It is then merged. Gives its number of comments on lines. */
    async review(path: string, title: string, change: Files, words: RegExp): Promise<number> {
      const ref = `refs/pull/${(repositories.get(path)?.length ?? 0) + 1}/head`;
      const head = await git.commitOnMain(path, ref, change);
      const item = await addPullRequest(path, { title, body: "", user: WRITER }, "topic", head);
      await untilTold(path, item, words, "pull_request", { action: "opened", pull_request: item });
      await merge(path, item);
      return item.reviews.length;
    },
  };
}
