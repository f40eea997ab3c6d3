import { execFile, spawn } from "node:child_process";
import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { createGunzip } from "node:zlib";
import { createGitFolder } from "../../src/git/layout.js";

type Files = Readonly<Record<string, string>>;

const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;

/** Real repositories, served by git itself. Each is made when first asked for, so thousands cost nothing to set up. */
export function gitHost(folder: string, filesOf: (path: string) => Files) {
  const made = new Map<string, Promise<string>>();
  const tip = async (path: string, ref: string) => (await readFile(join(folder, path, ref), "utf8")).trim();

  async function commit(path: string, ref: string, files: Files, parent?: string): Promise<string> {
    const head = `commit ${ref}\ncommitter A <a@example.com> 1700000000 +0000\n${data("Change files")}`;
    const changes = Object.entries(files).map(([name, text]) => `M 100644 inline ${name}\n${data(text)}`);
    const importing = promisify(execFile)("git", ["--git-dir", join(folder, path), "fast-import", "--quiet"]);
    importing.child.stdin?.end([head, parent ? `from ${parent}\n` : "", ...changes].join(""));
    await importing;
    return tip(path, ref);
  }

  function mainOf(path: string): Promise<string> {
    const layout = { format: "sha1", core: ["bare = true"], files: { HEAD: "ref: refs/heads/main\n" } } as const;
    const main =
      made.get(path) ??
      createGitFolder(join(folder, path), layout).then(() => commit(path, "refs/heads/main", filesOf(path)));
    made.set(path, main);
    return main;
  }

  return {
    tip,
    mainOf,
    commitOnMain: async (path: string, ref: string, files: Files) => commit(path, ref, files, await mainOf(path)),
    /** Git's smart HTTP protocol, for the two routes below a repository. */
    async serve(path: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
      await mainOf(path);
      const service = /git-(\w+-pack)$/.exec(request.url ?? "")?.[1] ?? "";
      const protocol = String(request.headers["git-protocol"] ?? "");
      const isListing = request.method === "GET";
      response.writeHead(200, {
        "content-type": `application/x-git-${service}-${isListing ? "advertisement" : "result"}`,
      });
      if (isListing && !(service === "upload-pack" && protocol === "version=2")) {
        const line = `# service=git-${service}\n`;
        response.write(`${(line.length + 4).toString(16).padStart(4, "0")}${line}0000`);
      }
      const options = [service, "--stateless-rpc", ...(isListing ? ["--advertise-refs"] : []), join(folder, path)];
      const env = { PATH: process.env.PATH, GIT_PROTOCOL: protocol };
      const git = spawn("git", ["-c", "receive.autogc=false", ...options], { env, stdio: ["pipe", "pipe", "ignore"] });
      const body = request.headers["content-encoding"] === "gzip" ? request.pipe(createGunzip()) : request;
      body.pipe(git.stdin.on("error", () => {}));
      git.stdout.pipe(response);
    },
  };
}
