import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { temporaryFolder } from "../../support/folders.js";
import type { Routes } from "./loopback.js";

type Entry = { path: string; mode: string; sha: string | null };

/** GitHub's Git database API on a real repository. It signs with the SSH key at `key`. */
export function gitDataRoutes(bare: string, key: string, alter = (content: Buffer) => content): Routes {
  const env = { ...process.env, GIT_INDEX_FILE: join(temporaryFolder(), "index") };
  const settings = ["user.name=GitHub", "user.email=bot@example.com", "gpg.format=ssh"].flatMap((each) => ["-c", each]);
  const git = (args: string[], input: string | Buffer = "") =>
    execFileSync("git", [...settings, ...args], { cwd: bare, env, input, encoding: "utf8" }).trim();
  const commit = (sha: string) => {
    const verified = git(["cat-file", "commit", sha]).includes("\ngpgsig ");
    const verification = { verified, reason: verified ? "valid" : "unsigned" };
    return { sha, tree: { sha: git(["rev-parse", `${sha}^{tree}`]) }, verification };
  };

  return {
    "GET /git/commits/(\\w+)": (_, sha = "") => ({ json: commit(sha) }),
    "POST /git/(blobs|trees)": ({ body }, kind) => {
      const { content, base_tree, tree } = body as { content: string; base_tree: string; tree: Entry[] };
      if (kind === "blobs") {
        return {
          status: 201,
          json: { sha: git(["hash-object", "-w", "--stdin"], alter(Buffer.from(content, "base64"))) },
        };
      }
      git(["read-tree", base_tree]);
      const lines = tree.map(({ path, mode, sha }) => `${sha ? `${mode} ${sha}` : `0 ${"0".repeat(40)}`}\t${path}\n`);
      git(["update-index", "--index-info"], lines.join(""));
      return { status: 201, json: { sha: git(["write-tree"]) } };
    },
    "POST /git/commits": ({ body }) => {
      const { message, tree, parents } = body as { message: string; tree: string; parents: string[] };
      const sha = git(["commit-tree", `--gpg-sign=${key}`, ...parents.flatMap((id) => ["-p", id]), tree], message);
      return { status: 201, json: commit(sha) };
    },
  };
}
