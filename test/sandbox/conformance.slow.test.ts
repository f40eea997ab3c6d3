import { execFile, execFileSync, spawn } from "node:child_process";
import { closeSync, cpSync, existsSync, openSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import ts from "typescript";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import type { Diagnosis } from "../../src/domain/diagnosis.js";
import type { Sandbox } from "../../src/ports/sandbox.js";
import { createBubblewrapSandbox } from "../../src/sandbox/bubblewrap.js";
import { checkConformance } from "../../src/sandbox/conformance.js";
import { nodeMounts } from "../../src/sandbox/own-node.js";
import { makeFolder, removeFolder, temporaryFolder, writeFiles } from "../support/folders.js";
import { hostWith, pathWith } from "./support.js";

const CHECKS = 14;
const isRoot = process.getuid?.() === 0;
const AS_USER = {
  root: isRoot ? ["env"] : ["unshare", "--map-root-user"],
  ordinary: isRoot ? ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] : ["env"],
};
const copy = makeFolder();
const harness = [join(copy, "bin/node"), join(copy, "test/sandbox/harness-process.mjs")] as const;
const subjectsWith = (status: Diagnosis["status"], diagnoses: Diagnosis[]) =>
  diagnoses.filter((each) => each.status === status).map(({ subject }) => subject.replace("Sandbox: ", ""));

// Another user may be unable to read the checkout, or the Node that runs the tests.
beforeAll(() => {
  const compilerOptions = { module: ts.ModuleKind.ESNext, target: ts.ScriptTarget.ES2023 };
  for (const folder of ["src/sandbox", "src/config", "src/domain", "src/host"]) {
    for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((each) =>
      each.endsWith(".ts"),
    )) {
      const { outputText } = ts.transpileModule(readFileSync(join(folder, name), "utf8"), { compilerOptions });
      writeFiles(copy, { [join(folder, name.replace(/ts$/, "js"))]: outputText });
    }
  }
  for (const path of ["package.json", "assets/sandbox", "node_modules/zod", "test/sandbox/harness-process.mjs"]) {
    cpSync(path, join(copy, path), { recursive: true, dereference: true });
  }
  for (const mount of nodeMounts(harness[0])) {
    if (mount.kind === "read") cpSync(realpathSync(mount.source), mount.target);
  }
  execFileSync("chmod", ["-R", "a+rX", copy]);
});
afterAll(() => removeFolder(copy));

test.each([
  ["bubblewrap", "root"],
  ["bubblewrap", "ordinary"],
  ["gvisor", "ordinary"],
] as const)("%s conforms for the %s user", async (kind, user) => {
  const [program = "", ...words] = [...AS_USER[user], ...harness, kind, "check"];
  const env = { PATH: process.env.PATH, PLANTED: "in the harness" };
  const report = JSON.parse((await promisify(execFile)(program, words, { cwd: copy, env })).stdout);
  expect(report.user === 0).toBe(user === "root");
  expect(report.diagnoses.filter(({ status }: Diagnosis) => status === "problem")).toEqual([]);
  expect(subjectsWith("ok", report.diagnoses)).toHaveLength(CHECKS);
});

test.each(["bubblewrap", "gvisor"])(
  "in %s, nothing survives kill -9 of the harness or inherits its files",
  async (kind) => {
    const folder = temporaryFolder();
    const inherited = openSync(join(folder, "inherited"), "w");
    const stdio = [...Array(40).fill("ignore"), inherited];
    const child = spawn(harness[0], [harness[1], kind, "beat", folder], { stdio });
    closeSync(inherited);
    await vi.waitUntil(() => existsSync(join(folder, "beat")), { timeout: 60_000 });
    child.kill("SIGKILL");
    const hasStopped = async () => {
      const before = statSync(join(folder, "beat")).size;
      await sleep(600);
      return statSync(join(folder, "beat")).size === before;
    };
    await vi.waitUntil(hasStopped, { timeout: 10_000 });
    expect(readFileSync(join(folder, "descriptors"), "utf8")).not.toContain("inherited");
  },
);

test("the checks catch a sandbox that leaks", async () => {
  vi.stubEnv("PLANTED", "in the harness");
  const bwrap = await hostWith().which("bwrap");
  const sharingNetwork = `for word; do shift; set -- "$@" "$word"; [ "$word" != --unshare-all ] || set -- "$@" --share-net; done; exec ${bwrap} "$@"`;
  const real = createBubblewrapSandbox({ host: hostWith({ PATH: pathWith("bwrap", sharingNetwork) }) });
  const leaky: Sandbox = {
    ...real,
    openEgress: () => Promise.reject(new Error("no proxy")),
    run: ({ signal: _, ...command }) => {
      const source = join(command.cwd, "..");
      return real.run({
        ...command,
        variables: { ...command.variables, PLANTED: "in the harness" },
        mounts: [...command.mounts, { kind: "write", source, target: source }],
        limits: { timeoutSeconds: 60, cpuSeconds: 60, memoryMb: 2048, processes: 1000, diskMb: 100, outputKb: 4096 },
      });
    },
  };
  const diagnoses = await checkConformance(leaky).finally(() => vi.unstubAllEnvs());
  expect(subjectsWith("ok", diagnoses)).toEqual(["commands", "leftover processes"]);
});

test("a sandbox that cannot start is one problem, with its cure", async () => {
  const diagnoses = await checkConformance(createBubblewrapSandbox({ host: hostWith({ PATH: "" }) }));
  expect(diagnoses).toMatchObject([{ status: "problem", cure: expect.stringContaining("install bubblewrap") }]);
});
