import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Proof } from "../src/domain/proof.js";
import type { Figure } from "./figure.js";
import { git, readTasks, scratchClone, type Task } from "./tasks.js";

const CLI = fileURLToPath(new URL("../dist/bundle/main.js", import.meta.url));
/** Kept between runs, so that environments are installed once. */
const HOME = join(tmpdir(), "pullwright-fixes");
const SCRATCH = join(HOME, "fixes");
const USAGE = "Usage: npm run bench -- fixes TASKS.jsonl FOLDER_OF_REPOSITORIES [ID...] [--impacted]";

/** The fix with its tests, and base's version of its source. */
function withSourceReverted(clone: string, { id, base_commit, fix_commit, files }: Task): string {
  const entry = (path: string) => git(clone, ["ls-tree", base_commit, "--", path]) || `0 ${"0".repeat(40)}\t${path}`;
  git(clone, ["read-tree", fix_commit]);
  git(clone, ["update-index", "--index-info"], `${files.map(entry).join("\n")}\n`);
  const reverted = git(clone, ["commit-tree", git(clone, ["write-tree"]), "-p", fix_commit, "-m", "Revert the source"]);
  git(clone, ["update-ref", `refs/heads/reverted/${id}`, reverted]);
  return reverted;
}

function verify(clone: string, base: string, head: string, name: string, flags: readonly string[]) {
  const args = [CLI, "verify", "--json", "--no-hunks", "--repo", clone, "--base", base, "--head", head, ...flags];
  const start = performance.now();
  const { stdout, status } = spawnSync(process.execPath, args, {
    env: { ...process.env, PULLWRIGHT_HOME: HOME },
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const seconds = Math.round((performance.now() - start) / 1000);
  writeFileSync(join(SCRATCH, `${name}.json`), stdout);
  const { verdict = "error", reason = stdout, failToPass = [] } = JSON.parse(stdout || "{}") as Partial<Proof>;
  return { verdict, reason, failToPass, passes: status === 0, seconds };
}

function measure(repositories: string, row: Task, flags: readonly string[]) {
  const clone = scratchClone(repositories, row, SCRATCH);
  if (git(clone, ["merge-base", row.base_commit, row.fix_commit]) !== row.base_commit) {
    throw new Error(`The fix of ${row.id} does not descend from its base.`);
  }
  const revertedCommit = withSourceReverted(clone, row);
  const fix = verify(clone, row.base_commit, row.fix_commit, row.id, flags);
  const reverted = verify(clone, row.base_commit, revertedCommit, `${row.id}.reverted`, flags);
  // A data set may name a test without its file or package.
  const found = row.fail_to_pass.filter((name) => fix.failToPass.some((id) => id.endsWith(name))).length;
  console.log(
    `${row.id}: ${fix.verdict} in ${fix.seconds} s, with ${found} of ${row.fail_to_pass.length} listed tests in failToPass; ` +
      `reverted: ${reverted.verdict} in ${reverted.seconds} s${fix.verdict === "proven" ? "" : `\n  ${fix.reason}`}`,
  );
  return { fix, reverted, found };
}

/** Verifies real fixes with no settings, and each again with its source reverted. */
export default async function ([file, repositories, ...rest]: readonly string[]): Promise<Figure[]> {
  if (!file || !repositories) throw new Error(USAGE);
  mkdirSync(SCRATCH, { recursive: true });
  const flags = rest.filter((word) => word.startsWith("--"));
  const ids = rest.filter((word) => !word.startsWith("--"));
  const rows = readTasks(file, ids).map((row) => measure(repositories, row, flags));
  console.log(`The proofs are in ${SCRATCH}.`);
  const count = (holds: (row: (typeof rows)[number]) => boolean) => rows.filter(holds).length;
  const unit = `of ${rows.length}`;
  return [
    { name: "proven", value: count(({ fix }) => fix.verdict === "proven"), unit },
    {
      name: "proven or flagged, with a listed test seen to go from failing to passing",
      value: count(({ fix, found }) => found > 0 && ["proven", "flagged"].includes(fix.verdict)),
      unit,
      target: { atLeast: Math.ceil(rows.length * 0.94) },
    },
    {
      name: "pass with the source reverted",
      value: count(({ reverted }) => reverted.passes),
      unit,
      target: { atMost: 0 },
    },
  ];
}
