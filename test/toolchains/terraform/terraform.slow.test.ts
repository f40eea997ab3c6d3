import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../support/folders.js";
import { projectLoader } from "../load-project.js";

const load = projectLoader();

const SITE = {
  "live/main.tf": 'module "site" {\n  source = "../modules/site"\n  name   = "shop"\n}\n',
  "modules/site/main.tf": 'variable "name" {}\n',
  "modules/idle/main.tf": 'variable "name" {}\n',
};

test("a valid change is checked, and one that breaks a caller fails", async () => {
  const { prove } = await load(SITE);
  const module = "modules/site/main.tf";
  expect(await prove({ [module]: `${SITE[module]}variable "size" { default = 1 }\n` })).toMatchObject({
    verdict: "checked",
  });
  expect(await prove({ [module]: 'variable "title" {}\n' })).toMatchObject({ verdict: "failed" });
});

test("validates and formats a folder, and those that call it", async () => {
  const { project, open, moduleIn } = await load(SITE);
  expect(project.affectedBy(["modules/site/main.tf"]).map(({ folder }) => folder)).toEqual(["live", "modules/site"]);
  const [workbench, live, site] = [await open(), moduleIn("live"), moduleIn("modules/site")];
  expect(await workbench.runTests(live, {})).toMatchObject({ state: "exit_code_only", exitCode: 0 });

  await workbench.workspace.writeFile("modules/site/main.tf", 'variable   "title" {}\n');
  const broken = await workbench.runTests(live, {});
  expect(broken.exitCode).toBe(1);
  expect(JSON.stringify(broken)).toMatch(/Unsupported argument|Missing required argument/);

  const checkFormat = async () => (await workbench.runInModule(site, site.checks[0]?.command ?? "")).exitCode;
  expect(await checkFormat()).not.toBe(0);
  await workbench.runInModule(site, site.formatCommand?.(["modules/site/main.tf"]) ?? "");
  expect(await checkFormat()).toBe(0);
  expect((await workbench.workspace.changes()).map(({ path }) => path)).toEqual(["modules/site/main.tf"]);
});

test("installs a provider from the machine's mirror, without the credentials beside it", async () => {
  const home = temporaryFolder();
  const platform = `linux_${process.arch === "x64" ? "amd64" : process.arch}`;
  writeFiles(home, {
    [`mirror/corp.example/corp/rates/1.0.0/${platform}/terraform-provider-rates`]: "",
    settings: `credentials "corp.example" { token = "secret" }\nprovider_installation {\n filesystem_mirror { path = "${home}/mirror" }\n}\n`,
  });
  const { open, moduleIn } = await load(
    { "main.tf": 'terraform {\n  required_providers {\n    rates = { source = "corp.example/corp/rates" }\n  }\n}\n' },
    { variables: { ...process.env, TF_CLI_CONFIG_FILE: `${home}/settings` } },
  );
  const workbench = await open();
  expect(await workbench.prepare(moduleIn())).toBeUndefined();
  const { output } = await workbench.runInModule(moduleIn(), `terraform version; grep -rs secret /env ${home}`);
  expect(output).toContain("corp.example/corp/rates v1.0.0");
  expect(output).not.toContain("secret");
  expect(await workbench.workspace.changes()).toEqual([]);
});
