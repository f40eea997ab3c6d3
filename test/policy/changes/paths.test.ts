import fc from "fast-check";
import { expect, test } from "vitest";
import { resolveSettings } from "../../../src/config/settings-files.js";
import { sensitiveConcerns } from "../../../src/policy/changes/sensitive.js";
import { sizeConcerns } from "../../../src/policy/changes/size.js";
import { matchesName } from "../../../src/policy/globs.js";
import { allowedModels } from "../../../src/policy/models.js";
import { createPathPolicy } from "../../../src/policy/paths.js";
import { summarisePolicy } from "../../../src/policy/summary.js";
import { edited, policyOf } from "./support.js";

const words = (text: string) => text.trim().split(/\s+/);
const allowedOf = (paths: string[], policy = policyOf(), lists = {}) => {
  const { judge } = createPathPolicy({ policy, ticket: { allowedPaths: [], forbiddenPaths: [], ...lists } });
  return paths.filter((path) => judge(path).decision === "allow");
};

test("CI, policy, owners, hooks and deployment code are protected, however they are spelt", () => {
  const paths =
    words(`.github/workflows/ci.yml .GitHub/Workflows/x.yml .github./a .git\u200chub/a .github\\workflows\\a.yml .github
    .gitlab-ci.yml Jenkinsfile docs/CODEOWNERS .pullwright.yml .Pullwright.YAML pkg/AGENTS.md a/.gitattributes .gitmodules
    .husky/pre-commit Dockerfile api/Dockerfile.prod infra/main.go db/main.tf svc/k8s/pod.yaml deploy/run.js scripts/deploy.sh`);
  expect(allowedOf(paths)).toEqual([]);
});

test("their ordinary neighbours are not", () => {
  const paths = words(`src/github.ts src/deploy/plan.ts src/infrastructure/db.java src/dockerfile.ts src/owners/list.ts
    docs/agents.mdx test/fixtures/app/Dockerfile src/charts/bar.tsx src/ci/status.ts .gitignore`);
  expect(allowedOf(paths)).toEqual(paths);
});

test("only the operator lifts a protection", () => {
  const lift = { unprotectedPaths: ["*.tf"] };
  expect(allowedOf(["a/main.tf", "Dockerfile"], policyOf(lift))).toEqual(["a/main.tf"]);
  expect(allowedOf(["a/main.tf"], policyOf({}, { ...lift, allowedPaths: ["**"] }), { allowedPaths: ["a"] })).toEqual(
    [],
  );
});

test("the operator's, the repository's, a folder's and the ticket's lists must all agree", () => {
  const policy = policyOf({ allowedPaths: ["{src,lib}/"] }, { folders: { "./src/db/": { allowedPaths: ["*.ts"] } } });
  const paths = words(
    "src/a.js src/db/a.ts src/[id]/a.js src/db/a.sql src/DB/a.sql src/x/Legacy/a.js lib/a.js x/src/a.js src/[no]/a.js",
  );
  const ticket = { allowedPaths: ["./src/**"], forbiddenPaths: ["legacy", "src/[no]/a.js"] };
  expect(allowedOf(paths, policy, ticket)).toEqual(["src/a.js", "src/db/a.ts", "src/[id]/a.js"]);
  expect(summarisePolicy(policy, ticket)).toMatchObject({
    allowedPaths: [expect.stringContaining("src/**")],
    forbiddenPaths: expect.arrayContaining(["legacy", "src/db/**", "!src/db/*.ts", ".pullwright.{yml,yaml}"]),
  });
});

test("sensitive areas are known by whole words, and tests of them are ordinary", () => {
  const risky = words(
    "auth/token.py src/AuthService.java src/oauth2.go app/payments/tax.rb src/JWTFilter.kt ledger/a.ts",
  );
  const plain = words("author.py src/authority.ts src/repayment.ts test/auth.test.js docs/billing.md");
  const concerns = sensitiveConcerns([...risky, ...plain], policyOf({}, { sensitivePaths: ["ledger/"] }));
  expect(concerns.map(({ path }) => path)).toEqual(risky);
});

test("a repository limits the models, fallbacks and the small one included", () => {
  const settingsWith = (strong: string[]) =>
    resolveSettings({
      operator: { models: { strong, small: ["b/small", "a/small"] } },
      repository: { policy: { allowedModels: ["a/*"] } },
    });
  expect(allowedModels(settingsWith(["a/x/big", "b/big"]))).toMatchObject({ strong: ["a/x/big"], small: ["a/small"] });
  expect(() => allowedModels(settingsWith(["b/big"]))).toThrow("b/big may not be used");
  for (const globs of [[], ["!a/*"]]) {
    const operator = { models: { strong: ["b/big"] }, policy: { allowedModels: globs } };
    expect(() => allowedModels(resolveSettings({ operator }))).toThrow("b/big may not be used");
  }
});

test("nothing that a repository or a folder says loosens the operator's policy", () => {
  const path = fc
    .array(fc.constantFrom("a", "B", "auth", ".github", "x.tf"), { minLength: 1, maxLength: 3 })
    .map((names) => names.join("/"));
  const globs = fc.array(fc.oneof(path, fc.constantFrom("**", "*", "a/**", "*.tf", "!a")), { maxLength: 2 });
  const cap = fc.integer({ min: 1, max: 6 });
  const rules = { allowedPaths: globs, forbiddenPaths: globs, sensitivePaths: globs, maxFiles: cap, maxLines: cap };
  const folders = fc.dictionary(path, fc.record(rules, { requiredKeys: [] }), { maxKeys: 2 });
  const lists = { unprotectedPaths: globs, allowedDependencies: globs, allowedLicenses: globs, allowedModels: globs };
  const layer = fc.record(
    { ...rules, ...lists, folders, approveEveryPlan: fc.boolean(), separateApprover: fc.boolean() },
    { requiredKeys: [] },
  );
  const refusals = (policy: ReturnType<typeof policyOf>, paths: string[]) => [
    ...paths.map((one) => allowedOf([one], policy).length === 0),
    ...paths.map((one) => sensitiveConcerns([one], policy).length > 0),
    ...[policy.dependencyLists, policy.licenceLists, policy.modelLists].map(
      (all) => !all.every((list) => matchesName(list, paths[0] ?? "")),
    ),
    sizeConcerns(
      paths.map((one) => edited(one, "a", "b")),
      policy,
    ).length > 0,
    policy.approveEveryPlan,
    policy.separateApprover,
  ];
  const property = fc.property(
    layer,
    layer,
    fc.array(path, { minLength: 1, maxLength: 3 }),
    (operator, repository, paths) => {
      const layers = [policyOf({ ...operator, folders: {} }), policyOf(operator), policyOf(operator, repository)];
      const answers = layers.map((policy) => refusals(policy, paths));
      return answers.every((answer, depth) =>
        answer.every((refuses, index) => refuses || !answers[depth - 1]?.[index]),
      );
    },
  );
  fc.assert(property, { seed: 4, numRuns: 150 });
});
