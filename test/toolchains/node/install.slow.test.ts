import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { explain } from "../../../src/domain/errors.js";
import { temporaryFolder, writeFiles } from "../../support/folders.js";
import { manifest, nodeTest, projectLoader } from "../load-project.js";

const load = projectLoader();
const TOKEN = "registry-test-token";

test.each([
  ["npm", {}, "*"],
  ["pnpm", { packageManager: "pnpm@9.15.9" }, "workspace:*"],
  ["Yarn 1", { packageManager: "yarn@1.22.22" }, "*"],
  ["Yarn 4", { packageManager: "yarn@4.9.2" }, "workspace:*"],
])("%s: workspace links and copies load the tree under test", async (_, pin, range) => {
  const dependencies = { core: range, local: "file:../../local", ms: "2.1.3" };
  const { moduleIn, open, notices } = await load({
    ".gitignore": "node_modules\ndist\n",
    "package.json": manifest({ ...pin, private: true, workspaces: ["packages/*"], scripts: { prepare: "husky" } }),
    "pnpm-workspace.yaml": JSON.stringify(pin).includes("pnpm") ? "packages: [packages/*]" : "",
    "local/package.json": manifest({ name: "local" }),
    "local/index.js": "module.exports = 0;",
    "packages/core/package.json": manifest({
      name: "core",
      main: "dist/a.js",
      scripts: { build: "rm -rf dist && cp -r src dist" },
    }),
    "packages/core/src/a.js": "module.exports = 0;",
    "packages/web/package.json": manifest({ name: "web", dependencies, scripts: { test: "node --test" } }),
    "packages/web/a.test.js": nodeTest(
      "adds",
      'assert.equal(require("core") + require("local"), require("ms")("3ms"));',
    ),
    ...(!("packageManager" in pin) && { "package-lock.json": "{}" }),
  });
  const fixed = { "packages/core/src/a.js": "module.exports = 1;", "local/index.js": "module.exports = 2;" };
  const head = await (await open(fixed)).runTests(moduleIn("packages/web"), {});
  expect(head.tests, head.output).toMatchObject([{ status: "passed" }]);
  const base = await (await open()).runTests(moduleIn("packages/web"), {});
  expect(base.tests, base.output).toMatchObject([{ status: "failed", failure: { actual: "0" } }]);
  expect(notices.filter(({ text }) => text.startsWith("Installing"))).toHaveLength(1);
});

/** Serves each package at version 1.0.0, to those who have the token. */
async function startRegistry(packages: Record<string, { scripts?: object; files?: Record<string, string> }>) {
  const server = createServer((request, response) => {
    const [, name = "", isTarball] = /^\/(.+?)(\/-\/.*)?$/.exec(decodeURIComponent(request.url ?? "")) ?? [];
    const { scripts, files } = packages[name] ?? {};
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return void response.writeHead(401).end("{}");
    if (isTarball) {
      const folder = `${scratch}/${name}`;
      writeFiles(`${folder}/package`, { "package.json": manifest({ name, scripts }), ...files });
      return void response.end(execFileSync("tar", ["-czf", "-", "-C", folder, "package"]));
    }
    const version = { name, version: "1.0.0", scripts, dist: { tarball: `${url}${name}/-/a-1.0.0.tgz` } };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ name, "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } }));
  });
  const scratch = temporaryFolder();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = `http://${host}/`;
  writeFiles(scratch, { npmrc: `@acme:registry=${url}\n//${host}/:_authToken=\${ACME_TOKEN}\n` });
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_config_userconfig$/i.test(name));
  return {
    url,
    variables: { ...Object.fromEntries(inherited), npm_config_userconfig: `${scratch}/npmrc`, ACME_TOKEN: TOKEN },
  };
}

test("a private registry's token stays outside, only listed install scripts run, and their git hooks are dropped", async () => {
  const addon = {
    "binding.gyp": '{ "targets": [{ "target_name": "addon", "sources": ["addon.c"] }] }',
    "addon.c":
      "#include <node_api.h>\nNAPI_MODULE_INIT() { napi_value n; napi_create_int32(env, 42, &n); return n; }\n",
    "index.js": 'module.exports = require("./build/Release/addon.node");',
  };
  const { variables } = await startRegistry({
    "@acme/addon": { scripts: { install: "env > seen; cat ~/.npmrc >> seen; node-gyp rebuild" }, files: addon },
    "@acme/hooks": {
      scripts: { install: "mkdir -p ../../../.git/hooks && echo true > ../../../.git/hooks/pre-commit" },
    },
    "@acme/noisy": { scripts: { postinstall: "exit 1" } },
  });
  const { moduleIn, open } = await load(
    {
      "package.json": manifest({
        dependencies: { "@acme/addon": "1.0.0", "@acme/hooks": "1.0.0", "@acme/noisy": "1.0.0" },
      }),
    },
    { variables, settings: { installScripts: ["@acme/addon", "@acme/hooks"] } },
  );
  const script = `ls .git/hooks && node -p 'require("@acme/addon")' && cat node_modules/@acme/addon/seen`;
  const { output } = await (await open()).runInModule(moduleIn(), script);
  expect(output).toMatch(/^42\n[\s\S]*@acme:registry/);
  expect(output).not.toContain(TOKEN);
});

test("an untrusted install is not given the registry's token", async () => {
  const { variables } = await startRegistry({ "@acme/rates": {} });
  const files = { "package.json": manifest({ dependencies: { "@acme/rates": "1.0.0" } }) };
  const { moduleIn, open } = await load(files, { variables, trust: "untrusted" });
  await expect((await open()).prepare(moduleIn())).rejects.toThrow(/401/);
});

test("an evaluation's agent gets its own tree in place of a release of the project", async () => {
  const { variables } = await startRegistry({ "@acme/shop": { files: { "index.js": "later" } } });
  const own = manifest({ name: "@acme/shop", devDependencies: { "@acme/shop": "*" } });
  const { moduleIn, open } = await load({ "package.json": own, "index.js": "base" }, { variables, isSealed: true });
  expect((await (await open()).runInModule(moduleIn(), "cat node_modules/@acme/shop/index.js")).output).toBe("base");
});

test("a project whose dependency demands a token is proven", async () => {
  const { variables } = await startRegistry({ "@acme/rates": { files: { "index.js": "exports.vat = 20;" } } });
  const total = (sign: string) => `module.exports = (net) => net ${sign} require("@acme/rates").vat;`;
  const { prove } = await load(
    {
      "package.json": manifest({ dependencies: { "@acme/rates": "1.0.0" }, scripts: { test: "node --test" } }),
      "total.js": total("-"),
    },
    { variables },
  );
  const proof = await prove({
    "total.js": total("+"),
    "total.test.js": nodeTest("adds tax", 'assert.equal(require("./total.js")(100), 120);'),
  });
  expect(proof).toMatchObject({ verdict: "proven", failToPass: ["total.test.js > adds tax"] });
});

test("a host that only the repository names is refused, and the error gives the cure", async () => {
  const { url } = await startRegistry({});
  // Clients skip the proxy for loopback unless told otherwise.
  const settings = { install: `curl --fail --noproxy '' ${url}` };
  const { moduleIn, open, notices } = await load({ "package.json": "{}", ".npmrc": `registry=${url}` }, { settings });
  const message = await (await open()).prepare(moduleIn()).catch(explain);
  expect(message).toContain("failed twice");
  expect(message).toContain(`allowedHosts:\n      - ${new URL(url).host}`);
  expect(notices.filter(({ kind }) => kind === "egress_refused")).toHaveLength(1);
});
