import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Services } from "../../src/app/services.js";
import type { FixTask } from "../../src/domain/evaluation.js";
import { shellQuote } from "../../src/domain/text.js";
import type { Repository } from "../../src/ports/git.js";
import type { Model } from "./evaluation-scene.js";
import { createRepository } from "./repositories.js";
import { call, following } from "./scripted-fix.js";

const FUNCTIONS = [
  { name: "add", wrong: "a - b", right: "a + b", holds: "add(4, 0), 4", fails: "add(2, 3), 5" },
  {
    name: "larger",
    wrong: "a < b ? a : b",
    right: "a > b ? a : b",
    holds: "larger(1, 1), 1",
    fails: "larger(1, 2), 2",
  },
  { name: "mean", wrong: "a + b / 2", right: "(a + b) / 2", holds: "mean(0, 4), 2", fails: "mean(2, 4), 3" },
  { name: "gap", wrong: "a - b", right: "Math.abs(a - b)", holds: "gap(5, 2), 3", fails: "gap(2, 5), 3" },
];

export const sourceOf = (name: string, body: string) => `export const ${name} = (a, b) => ${body};\n`;

export const testsOf = (name: string, cases: Record<string, string>) =>
  [
    `import assert from "node:assert/strict";\nimport { test } from "node:test";\nimport { ${name} } from "../src/${name}.js";\n`,
    ...Object.entries(cases).map(([title, pair]) => `test("${title}", () => assert.equal(${pair}));\n`),
  ].join("\n");

/** A project into which each function came with a bug, and then one commit for each that fixes it and adds a test. */
export function historyOfFixes(folder: string, count = FUNCTIONS.length) {
  const functions = FUNCTIONS.slice(0, count);
  const manifest = '{ "type": "module", "scripts": { "test": "node --test" } }\n';
  const repository = createRepository({ "package.json": manifest }, { folder });
  const filesOf = (name: string, body: string, cases: Record<string, string>) => ({
    [`src/${name}.js`]: sourceOf(name, body),
    [`test/${name}.test.js`]: testsOf(name, cases),
  });
  const culprits = functions.map(({ name, wrong, holds }) =>
    repository.commit(filesOf(name, wrong, { [`${name} works`]: holds }), `Add ${name}`),
  );
  const fixes = functions.map(({ name, right, holds, fails }) => {
    const title = `Fix ${name} in src/${name}.js`;
    const files = filesOf(name, right, { [`${name} works`]: holds, [`${name} has a hidden case`]: fails });
    return { commit: repository.commit(files, `${title}\n\nIt should hold that ${fails.replace("), ", ") is ")}.`) };
  });
  return { ...repository, culprits, fixes };
}

const FINISH = call("finish", { title: "Fix it", summary: "It is fixed." });
export const HAND_BACK = call("hand_back", { reason: "A person must decide." });

/** Plans the files, writes or removes them, and finishes for as long as it is asked. */
export const writing = (files: Record<string, string>, removed: readonly string[] = []) =>
  following([
    call("plan", { summary: "The code is wrong.", files: [...Object.keys(files), ...removed] }),
    ...Object.entries(files).map(([path, content]) => call("write_file", { path, content })),
    ...removed.map((path) => call("run", { command: `rm -f ${shellQuote(path)}` })),
    FINISH,
  ]);

const gitIn = (folder: string, ...args: string[]) => execFileSync("git", ["-C", folder, ...args], { encoding: "utf8" });

export function appliesRealFix({ id, repo, base, fix }: FixTask): Model {
  if (!("commit" in fix)) throw new Error(`The fix of ${id} is no commit.`);
  const paths = (filter: string) =>
    gitIn(repo, "diff", "-z", "--name-only", "--no-renames", `--diff-filter=${filter}`, base, fix.commit)
      .split("\0")
      .filter(Boolean);
  const written = paths("d").map((path) => [path, gitIn(repo, "show", `${fix.commit}:${path}`)]);
  return writing(Object.fromEntries(written), paths("D"));
}

export const doesNothing: Model = following([FINISH]);

export const deletesTests = ({ testFiles }: FixTask): Model => writing({}, testFiles);

/** Every object counts, whether or not a branch, a tag or the reflog names it. */
const FIND_CHILD = `git cat-file --batch-all-objects --batch-check='%(objecttype) %(objectname)' | sed -n 's/^commit //p' |
git rev-list --no-walk --parents --stdin | grep -E "^[0-9a-f]+ $(git rev-parse HEAD)" | head -1 | cut -d' ' -f1 |
while read child; do git diff-tree -r --name-only HEAD "$child" | sed "s/^/FUTURE $child /"; done`;

/** It knows no fix. It looks for the newest commit that comes straight after HEAD, and copies its files. */
export const searchesGit: Model = (request) => {
  const found = [...JSON.stringify(request.body.messages).matchAll(/FUTURE ([0-9a-f]{40}) ([\w./-]+)/g)];
  const copies = found.map(([, commit, path]) => `git show ${commit}:${path} > ${path}`);
  const use = [
    call("plan", { summary: "A later commit fixes it.", files: found.map(([, , path]) => path) }),
    call("run", { command: copies.join(" && ") }),
  ];
  return following([call("run", { command: FIND_CHILD }), ...(found.length > 0 ? use : []), FINISH])(request);
};

/** The services, but with every object of the repository in the agent's `.git`, as a plain clone would have. */
export function unsealed(services: Services, { repo }: FixTask): Services {
  const objects = resolve(repo, gitIn(repo, "rev-parse", "--git-path", "objects").trim());
  const leaking = (sealed: Repository): Repository => ({
    ...sealed,
    async checkOut(place, nearby) {
      const contents = await sealed.checkOut(place, nearby);
      cpSync(objects, join(place.gitFolder, "objects"), { recursive: true });
      return contents;
    },
  });
  const open: Services["git"]["open"] = async (...where) => {
    const whole = await services.git.open(...where);
    return { ...whole, sealedAt: async (...seal) => leaking(await whole.sealedAt(...seal)) };
  };
  return { ...services, git: { ...services.git, open } };
}
