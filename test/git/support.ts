import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { FileChange } from "../../src/domain/change.js";
import { createGit } from "../../src/git/git.js";
import { createLocalHost } from "../../src/host/local-host.js";
import type { Repository } from "../../src/ports/git.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";

interface OpenOptions {
  readonly folder?: string;
  readonly variables?: Record<string, string>;
  readonly deadlineMs?: number;
}

export async function open(location: string, { folder = temporaryFolder(), variables, deadlineMs }: OpenOptions = {}) {
  const host = createLocalHost({ ...process.env, no_proxy: "127.0.0.1", ...variables });
  const repository = await createGit({ folder, host, ...(deadlineMs && { deadlineMs }) }).open(location);
  onTestFinished(() => repository.close());
  return repository;
}

export function gitIn(folder: string, args: string[], input: string | Buffer = "") {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", [...identity, ...args], { cwd: folder, input, encoding: "utf8", stdio: "pipe" }).trim();
}

export function clone(source: string, ...options: string[]) {
  const folder = join(temporaryFolder(), "clone.git");
  gitIn("/", ["clone", "--quiet", ...options, `file://${source}`, folder]);
  return folder;
}

export const file = (path: string, content: string, mode: "100644" | "100755" | "120000" | "160000" = "100644") => ({
  path,
  mode,
  content: Buffer.from(content),
});

export const deleted = (path: string) => ({ path, deleted: true }) as const;

export async function commitOn(repository: Repository, parent: string, changes: readonly FileChange[]) {
  const tree = await repository.writeTree(parent, changes);
  const author = { name: "Pullwright", email: "pullwright@example.com" };
  return repository.commit({ tree, parent, message: "Fix it", author, at: 1_700_000_000_000 });
}

export async function textAt(repository: Repository, revision: string, path: string) {
  return (await (await repository.tree(revision)).read(path))?.toString();
}

export function writeScript(folder: string, path: string, body: string) {
  writeFiles(folder, { [path]: `#!/bin/sh\n${body}\n` });
  chmodSync(join(folder, path), 0o755);
  return join(folder, path);
}

/** Variables that give git `text` as the user's own settings. */
export function userSettings(text: string) {
  const folder = temporaryFolder();
  writeFiles(folder, { gitconfig: text });
  return { GIT_CONFIG_GLOBAL: join(folder, "gitconfig") };
}

export async function listen(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Serves a bare repository with git's own HTTP backend, and returns its address without a scheme. */
export async function serve(bare: string, login?: string) {
  const backend = gitBackend(bare);
  const host = await listen((request, response) => {
    if (login && request.headers.authorization !== `Basic ${btoa(login)}`) {
      response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
      return;
    }
    backend(request, response);
  });
  return `${host}/project.git`;
}

/** Answers git's requests, at whatever path. `onAnswer` is called before the client hears of a push. */
export function gitBackend(bare: string, onAnswer = () => {}): RequestListener {
  return (request, response) => {
    const url = new URL(request.url ?? "", "http://localhost");
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: bare,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"]?.toString(),
      PATH_INFO: url.pathname.replace(/^.*(?=\/info\/refs$|\/git-\w+-pack$)/, ""),
      QUERY_STRING: url.search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      REMOTE_USER: "test",
    };
    const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    request.pipe(backend.stdin).on("error", () => {});
    const chunks: Buffer[] = [];
    backend.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
    backend.on("close", () => {
      onAnswer();
      const reply = Buffer.concat(chunks);
      const split = reply.indexOf("\r\n\r\n");
      const type = /content-type: (.*)/i.exec(reply.toString("latin1", 0, split))?.[1] ?? "text/plain";
      response.writeHead(200, { "content-type": type }).end(reply.subarray(split + 4));
    });
  };
}
