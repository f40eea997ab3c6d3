import fc from "fast-check";
import { expect, test } from "vitest";
import { matchOwners } from "../../src/codebase/owners.js";

const GITHUB = `
# Comment
*            @all
*.js         @js dev@example.com # not @this
/build/logs/ @logs
docs/*       @docs
apps/        @acme/apps
/apps/free
/my\\ files/(old) @spaces
`;

test.for([
  ["README.md", ["@all"]],
  ["a/b/.hidden.js", ["@js", "dev@example.com"]],
  ["build/logs/x/y.txt", ["@logs"]],
  ["src/build/logs/y.txt", ["@all"]],
  ["docs/a.md", ["@docs"]],
  ["docs/deep/a.md", ["@all"]],
  ["src/apps/a.md", ["@acme/apps"]],
  ["apps/free/a.md", []],
  ["my files/(old)/a.md", ["@spaces"]],
] as const)("%s", ([path, owners]) => {
  expect(matchOwners(GITHUB, [path])).toEqual(owners);
});

test("each of GitLab's sections adds its owners, with defaults and exclusions", () => {
  const text = "* @all\n[Docs][2] @writers\n*.md\n!/CHANGES.md\n^[Security]\n/auth/ @guards\n";
  expect(matchOwners(text, ["auth/README.md"])).toEqual(["@all", "@writers", "@guards"]);
  expect(matchOwners(text, ["CHANGES.md"])).toEqual(["@all"]);
});

test("a path with no leading slash matches at any depth on GitLab, and only at the root on GitHub", () => {
  const [rule, paths] = ["api/README.md @api\n", ["docs/api/README.md"]];
  expect(matchOwners(rule, paths)).toEqual([]);
  expect(matchOwners(rule, paths, ".gitlab/CODEOWNERS")).toEqual(["@api"]);
  expect(matchOwners(`[Docs]\n${rule}`, paths)).toEqual(["@api"]);
  expect(matchOwners(`[Docs]\n/${rule}`, paths)).toEqual([]);
});

test("whatever comes before it, a last rule for the path wins", () => {
  const line = fc
    .array(fc.constantFrom("*", "/", "a", ".", "?", "\\", "(", " @x", "#"), { maxLength: 8 })
    .map((p) => p.join(""));
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      expect(matchOwners([...lines, "/a/b.js @last"].join("\n"), ["a/b.js"])).toEqual(["@last"]);
    }),
    { seed: 1 },
  );
});
