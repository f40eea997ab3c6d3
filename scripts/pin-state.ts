// Has the built product write a state folder, and keeps it in test/release/states/ under this version's number.
import "../test/support/clear-environment.js";
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir, hostname, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { ownVersion } from "../src/config/version.js";
import { type Answers, ask } from "../test/release/state/answers.js";
import { HOME, onStage, STAGE, STATES, takeStage } from "../test/release/state/stage.js";
import { MODEL_SCRIPT, playStory, REPOSITORY_SETTINGS, WEBHOOK_SECRET } from "../test/release/state/story.js";
import { rowsOf } from "../test/release/state/tables.js";
import { pullwright } from "../test/support/command-line.js";
import { startFakeAnthropic } from "../test/support/fake-anthropic.js";
import { writeFiles } from "../test/support/folders.js";
import { startGitea } from "../test/support/gitea.js";

const target = join(STATES, ownVersion());
if (existsSync(target)) {
  console.error(`${target} exists, and a released state is never replaced. Raise the version in package.json first.`);
  process.exit(1);
}

const leave = await takeStage();
const [gitea, model] = [await startGitea(), await startFakeAnthropic(MODEL_SCRIPT)];
try {
  const stage = onStage({ ...model.variables, GITEA_TOKEN: gitea.users.bot.token, WEBHOOK_SECRET });
  const { questions, unfinished } = await playStory(gitea, stage, model.requests);
  assert.equal((await pullwright(["state", "backup", "backup.db"], stage)).code, 0);
  const files: Record<string, Buffer> = {
    "pullwright.db": compacted(join(HOME, "pullwright.db")),
    "backup.db": readFileSync(join(STAGE, "backup.db")),
    "config.yml": readFileSync(join(HOME, "config.yml")),
    ".pullwright.yml": Buffer.from(REPOSITORY_SETTINGS),
    "campaign.yml": readFileSync(join(STAGE, "campaign.yml")),
    "tasks.json": readFileSync(join(STAGE, "tasks.json")),
    "shop.bundle": bundleOf("shop"),
    "site.bundle": bundleOf("site"),
  };
  // With no token, as in the tests, so that no answer can come from the forge.
  const answers: Answers = { unfinished, asked: await ask(questions, onStage(model.variables)) };
  files["answers.json"] = Buffer.from(JSON.stringify(answers));

  for (const [name, content] of Object.entries(files)) refuseTraces(name, content.toString("latin1"));
  for (const [name, content] of Object.entries(files)) {
    const isLarge = name.endsWith(".db") || name === "answers.json";
    writeFiles(target, isLarge ? { [`${name}.gz`]: gzipSync(content, { level: 9 }) } : { [name]: content });
  }
  console.log(`Wrote ${target}.`);
} finally {
  await Promise.all([gitea.stop(), model.close()]);
  leave();
}

/** Free pages still hold old leases, which name this machine. */
function compacted(file: string): Buffer {
  const database = new Sqlite(file);
  const empty = Object.entries(rowsOf(database)).flatMap(([name, rows]) => (rows.length === 0 ? name : []));
  console.log(`Tables with no row: ${empty.join(", ")}.`);
  database.exec("vacuum").close();
  return readFileSync(file);
}

function bundleOf(name: string): Buffer {
  return execFileSync("git", ["-C", join(STAGE, name), "bundle", "create", "--quiet", "-", "--branches"]);
}

function refuseTraces(name: string, text: string): void {
  const { username } = userInfo();
  const own = [`"${username}"`, `${username}@`, `${hostname()} pid:`, `@${hostname()}`, gitea.users.bot.token];
  const places = [homedir(), process.cwd(), dirname(process.execPath)].map((folder) => `${folder}/`);
  const found = [...own, ...places].filter((trace) => text.includes(trace));
  assert.deepEqual(found, [], `${name} tells of this machine.`);
}
