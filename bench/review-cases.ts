import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { entriesOf } from "../src/domain/journal.js";
import type { Finding, Review } from "../src/domain/review.js";
import { openSqliteStore } from "../src/store/sqlite.js";
import type { Figure } from "./figure.js";
import { buildCases, type Case } from "./review-case-builder.js";
import { readTasks } from "./tasks.js";

const CLI = fileURLToPath(new URL("../dist/bundle/main.js", import.meta.url));
const TASKS = 8;
const NEAR_LINES = 10;
const FAULTS: readonly Finding["category"][] = ["correctness", "security", "concurrency", "api_misuse", "proof"];
const USAGE = `Usage: npm run bench -- review-cases build FOLDER TASKS.jsonl FOLDER_OF_REPOSITORIES [ID...]
       npm run bench -- review-cases run FOLDER [CASE...] [--model PROVIDER/NAME --url ADDRESS] [--again]
       npm run bench -- review-cases score FOLDER [FINGERPRINT_OF_A_WRONG_FINDING...]`;

/** Beside the folder and not in it, so that whoever reviews the cases need never come across it. */
const keyFile = (folder: string) => `${folder}.key.json`;
const reviewFile = (folder: string, name: string) => join(folder, "reviews", `${name}.json`);

function build(folder: string, [tasks, repositories, ...ids]: readonly string[]): Figure[] {
  if (!tasks || !repositories) throw new Error(USAGE);
  if (existsSync(folder)) throw new Error(`${folder} exists. Name a new folder.`);
  const cases = buildCases(readTasks(tasks, ids).slice(0, ids.length || TASKS), resolve(repositories), folder);
  writeFileSync(keyFile(folder), JSON.stringify(cases, null, 2));
  console.log(`The cases are in ${folder}. The key is ${keyFile(folder)}: do not read it before scoring.`);
  return [{ name: "cases", value: cases.length, unit: "changes" }];
}

/** With no model this installs each project and stores its proof, which a later run with a model reuses. */
function run(folder: string, words: readonly string[]): Figure[] {
  const named = words.filter((word) => /^case-\d+$/.test(word));
  const flags = words.filter((word) => !named.includes(word));
  // Benchmarks start with the providers' variables cleared, so the model is a server that is named here.
  const [, url] = flags.includes("--url") ? flags.splice(flags.indexOf("--url"), 2) : [];
  const server = url && {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "none",
    OPENAI_BASE_URL: url,
    OPENAI_API_KEY: "none",
  };
  const names = named.length > 0 ? named : readdirSync(folder).filter((name) => name.startsWith("case-"));
  mkdirSync(join(folder, "reviews"), { recursive: true });
  const failed = names.filter((name) => {
    const args = [
      CLI,
      "review",
      "--json",
      "--repo",
      realpathSync(join(folder, name)),
      "--base",
      `${name}-base`,
      "--head",
      name,
      ...flags,
    ];
    const { stdout, status } = spawnSync(process.execPath, args, {
      env: { ...process.env, ...server, PULLWRIGHT_HOME: join(folder, "state") },
      stdio: ["ignore", "pipe", "inherit"],
      encoding: "utf8",
    });
    writeFileSync(reviewFile(folder, name), stdout);
    return status !== 0;
  });
  return [{ name: "reviews that failed", value: failed.length, unit: `of ${names.length}`, target: { atMost: 0 } }];
}

function isTheBug({ reversed, places }: Case, { path, line, endLine, category }: Finding): boolean {
  const isNear = places.some(
    (at) => at.path === path && line <= at.endLine + NEAR_LINES && at.line <= endLine + NEAR_LINES,
  );
  return reversed && FAULTS.includes(category) && (isNear || category === "proof");
}

/** A finding on the reversed lines counts as the bug. Only a reader can tell if it says the right thing, so each is printed. */
async function score(folder: string, wrong: readonly string[]): Promise<Figure[]> {
  const cases = JSON.parse(readFileSync(keyFile(folder), "utf8")) as Case[];
  const store = await openSqliteStore(join(folder, "state", "pullwright.db"));
  const rows = [];
  for (const item of cases) {
    const file = reviewFile(folder, item.name);
    const text = existsSync(file) ? readFileSync(file, "utf8") : "";
    const {
      status = "missing",
      findings = [],
      runId = "",
    } = JSON.parse(text || "{}") as Partial<Review> & { runId?: string };
    const usages = entriesOf(await store.journals.read(runId), "model_charged").map(({ charge }) => charge.usage);
    const right = findings.filter((finding) => isTheBug(item, finding) && !wrong.includes(finding.fingerprint));
    console.log(`${item.name} ${item.reversed ? "bug" : "fix"} ${item.id}, ${status}: ${item.title}`);
    for (const finding of findings) {
      const { fingerprint, evidence, path, line, title } = finding;
      console.log(
        `  ${right.includes(finding) ? "right" : "FALSE"} ${fingerprint} ${evidence} ${path}:${line} ${title}`,
      );
    }
    rows.push({ ...item, findings, right, usages, isPlayed: status === "reviewed" && usages.length > 0 });
  }
  await store.close();

  const [all, right] = [rows.flatMap((row) => row.findings), rows.flatMap((row) => row.right)];
  const bugs = rows.filter(({ reversed }) => reversed);
  const usages = rows.flatMap((row) => row.usages);
  const mean = (side: "inputTokens" | "outputTokens") =>
    usages.reduce((sum, usage) => sum + usage[side], 0) / rows.length;
  const percent = (part: number, whole: number) => (100 * part) / Math.max(1, whole);
  const found = bugs.filter((row) => row.right.length > 0).length;
  const reproduced = all.filter(({ evidence }) => evidence === "reproduced").length;
  return [
    {
      name: "reviewed by a model",
      value: rows.filter((row) => row.isPlayed).length,
      unit: "cases",
      target: { atLeast: rows.length },
    },
    { name: "bugs found", value: found, unit: `of ${bugs.length}`, target: { atLeast: Math.ceil(bugs.length * 0.75) } },
    { name: "false comments", value: all.length - right.length, unit: `of ${all.length}`, target: { atMost: 1 } },
    { name: "precision", value: percent(right.length, all.length), unit: "%" },
    { name: "recall", value: percent(found, bugs.length), unit: "%" },
    { name: "comments that were reproduced", value: percent(reproduced, all.length), unit: "%" },
    { name: "requests a case", value: usages.length / rows.length, unit: "" },
    { name: "input a case", value: mean("inputTokens"), unit: "tokens" },
    { name: "output a case", value: mean("outputTokens"), unit: "tokens" },
  ];
}

/** A blind trial of the reviewer on real fixes and on their reversals. */
export default async function ([action, folder, ...rest]: readonly string[]): Promise<Figure[]> {
  const act = action === "build" ? build : action === "run" ? run : action === "score" ? score : undefined;
  if (!act || !folder) throw new Error(USAGE);
  return act(resolve(folder), rest);
}
