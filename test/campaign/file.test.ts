import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Catalogue, selectRepositories } from "../../src/campaign/selection.js";
import { nextTime, parseCampaignFile } from "../../src/config/campaign-file.js";
import { PullwrightError } from "../../src/domain/errors.js";
import { strictScript } from "../../src/fix/campaign/strict-script.js";

const LEAST = "name: Move\ntitle: Move it\nrepositories: work:acme/*\ncodemod: ./move\n";
const parse = (text: string) => parseCampaignFile(text, "move.yml");

test("a file is read in the spellings that people use", () => {
  expect(parse(`${LEAST}Min_Success_Percent: "90"\nbatch: yes\nbudget:\n`)).toMatchObject({
    name: "move",
    repositories: ["work:acme/*"],
    minSuccessPercent: 90,
    batch: true,
    budget: { usd: 100, usdPerRepository: 5 },
  });
});

test.each([
  ["name: a\ntitle: b\nrepositories: c", "instructions, a codemod or both"],
  [LEAST.replace("Move\n", "../x\n"), "name: Use up to 60"],
  [`${LEAST}wavez: 3`, "wavez"],
  [`${LEAST}pilot: 0`, "pilot"],
  [`${LEAST}base: --upload-pack=x`, "Give a branch"],
  [`${LEAST}check: "a\\0b"`, "not text"],
  [`${LEAST}flakyTests: { runs: 5 }`, "does not go with a codemod"],
  [`${LEAST}schedule: weekly`, "five fields"],
  [`${LEAST}schedule: "* * * * * *"`, "five fields"],
  [`${LEAST}schedule: "0 0 30 2 *"`, "five fields"],
  [`${LEAST}timeZone: Mars/Olympus`, "Give a zone"],
  [`${LEAST}# ${"x".repeat(600_000)}`, "larger than 512 KB"],
])("wrong file %# is refused with its cause", (text, cause) => {
  expect(() => parse(text)).toThrow(cause);
});

test("any value of any key is read or refused, and never crashes", () => {
  const keys = Object.keys({ ...parse(LEAST), schedule: "", check: "", flakyTests: "" });
  const property = fc.property(fc.constantFrom(...keys), fc.jsonValue(), (key, value) => {
    try {
      parse(JSON.stringify({ ...parse(LEAST), [key]: value }));
    } catch (error) {
      expect(error).toBeInstanceOf(PullwrightError);
    }
  });
  fc.assert(property, { seed: 10, numRuns: 50 });
});

test.each([
  ["! true # The first of two.\n! false", 1],
  ["! echo é | grep -q x; ! grep -q x <<END\ny\nEND\n! false", 0],
  ["! no-such-program old_log", 127],
  ["for file in $(no-such-program); do :; done", 127],
  ["! command -v no-such-program", 0],
  ["if ! true; then", 2],
])("the check or codemod %j exits with %i", (script, code) => {
  expect(spawnSync("bash", ["--norc", "-c", strictScript(script)]).status).toBe(code);
});

test("a schedule keeps its zone's hour when the clocks change", () => {
  const file = parse(`${LEAST}schedule: 0 6 * * MON\ntimeZone: Europe/Berlin`);
  const after = (day: string) => new Date(nextTime(file, Date.parse(day)) ?? 0).toISOString();
  expect([after("2027-03-20"), after("2027-03-27")]).toEqual(["2027-03-22T05:00:00.000Z", "2027-03-29T04:00:00.000Z"]);
});

test.each(["dependency-upgrade", "flaky-tests"])(
  "the recipe %s is a valid campaign, also with its schedule",
  (name) => {
    const text = readFileSync(`examples/campaigns/${name}.yml`, "utf8");
    expect(parse(text.replace("# schedule", "schedule")).schedule).toBeDefined();
  },
);

const catalogue: Catalogue = {
  forgeNames: ["work"],
  list: async () => ["acme/web", "acme/Api", "acme/legacy-shop", "other/web"],
  admit: async () => {},
  locate: async (repo) => ({ repo }),
};
const select = async (repositories: string[], exclude: string[] = []) =>
  (await selectRepositories({ repositories, exclude }, catalogue)).map(({ repo }) => repo);

test("a selection keeps the file's order, takes each repository once and leaves out the excluded", async () => {
  const selected = await select(["Work:acme/WEB", "work:ACME/*", "/srv/tool", "git@host:x/legacy-a.git"], ["legacy-*"]);
  expect(selected).toEqual(["work:acme/WEB", "work:acme/Api", "/srv/tool"]);
});

test("a pattern needs a forge that is connected", async () => {
  await expect(select(["acme/*"])).rejects.toThrow("names no forge");
  await expect(select(["github:acme/*"])).rejects.toThrow("no forge named github");
});
