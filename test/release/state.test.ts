import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { readRepositoryFile } from "../../src/config/settings-files.js";
import { MIGRATIONS } from "../../src/store/migrate.js";
import { pullwright } from "../support/command-line.js";
import { startFakeAnthropic } from "../support/fake-anthropic.js";
import { FINISH, following } from "../support/scripted-fix.js";
import { type Answers, ask, lossesIn } from "./state/answers.js";
import { HOME, onStage, STAGE, STATES, setStage, takeStage } from "./state/stage.js";
import { rowsOf, schemaOf, tablesWithLosses, textOf } from "./state/tables.js";

const DATABASE = join(HOME, "pullwright.db");

function read<Found>(file: string, find: (database: Sqlite.Database) => Found): Found {
  const database = new Sqlite(file, { fileMustExist: true });
  try {
    return find(database);
  } finally {
    database.close();
  }
}

const recorded = (): Answers => JSON.parse(readFileSync(join(STAGE, "answers.json"), "utf8"));

async function scriptedModel() {
  const model = await startFakeAnthropic(following([FINISH]));
  onTestFinished(() => model.close());
  return model;
}

describe.each(readdirSync(STATES))("the state folder of release %s", (release) => {
  beforeEach(async () => {
    const leave = await takeStage();
    setStage(release);
    return leave;
  });

  test("has the schema that its migrations still make, so none of them was edited", async () => {
    const fresh = new Sqlite(":memory:");
    const database = new Kysely<unknown>({ dialect: new SqliteDialect({ database: fresh }) });
    const { migrations = [] } = read(DATABASE, rowsOf);
    for (const migration of MIGRATIONS.slice(0, migrations.length)) await migration(database);
    expect(schemaOf(fresh)).toEqual(read(DATABASE, schemaOf));
  });

  test("keeps every row, and gives every value that it gave then, with no model", async () => {
    const [rows, model, { asked }] = [read(DATABASE, rowsOf), await scriptedModel(), recorded()];
    expect((await pullwright(["audit", "check", "--json"], onStage())).json).toMatchObject({ intact: true });
    expect(tablesWithLosses(rows, read(DATABASE, rowsOf))).toEqual([]);

    const questions = asked.map(({ question }) => question);
    const [today, stored] = [await ask(questions, onStage(model.variables)), textOf(rows)];
    const losses = asked.flatMap(({ question, answer }, index) =>
      lossesIn(answer, today[index]?.answer, stored, "route" in question ? question.route : question.args.join(" ")),
    );
    expect(losses).toEqual([]);
    expect(model.requests).toEqual([]);
    const settings = readFileSync(join(STAGE, ".pullwright.yml"));
    expect(readRepositoryFile(settings, ".pullwright.yml")).toHaveProperty("project.test");
  });

  test("is restored whole from its backup", async () => {
    const home = join(STAGE, "restored");
    const { code, json } = await pullwright(["state", "restore", "backup.db", "--json"], { ...onStage(), home });
    expect([code, json]).toMatchObject([0, { tables: { audit_head: 1 }, audit: { intact: true } }]);
    expect(tablesWithLosses(read(DATABASE, rowsOf), read(join(home, "pullwright.db"), rowsOf))).toEqual([]);
  });

  test("has its waiting and its interrupted run proven, from the files that they had then", async () => {
    const launch = onStage((await scriptedModel()).variables);
    const { waiting, interrupted } = recorded().unfinished;
    for (const call of [`approve ${waiting}`, `resume ${interrupted}`]) {
      const { code, json } = await pullwright(["runs", ...call.split(" "), "--json"], launch);
      expect([code, json]).toMatchObject([0, { finalStatus: "ready_for_review", proof: { verdict: "proven" } }]);
    }
    expect((await pullwright(["audit", "check"], launch)).code).toBe(0);
  });
});

test("an answer may gain fields and reword what is not stored, and nothing else", () => {
  const was = { id: "a1", title: "A stored title", note: "Some wording", runs: [{ usd: 1 }], end: null };
  const lossesOf = (changes: object) => lossesIn(was, { ...was, ...changes }, '{"title":"A stored title"}');
  expect(lossesOf({ more: 1, end: "merged", note: "Other wording", runs: [{ usd: 1, more: 1 }] })).toEqual([]);
  expect(lossesOf({ id: "a2", title: "Another", note: undefined, runs: [], end: undefined })).toEqual([
    '.id is "a2", not "a1"',
    '.title is "Another", not "A stored title"',
    '.note is undefined, not "Some wording"',
    ".runs has 0 items, not 1",
    ".end is undefined, not null",
  ]);
});
