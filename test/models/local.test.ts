import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { modelSettings } from "../../src/config/model-settings.js";
import { sha256 } from "../../src/domain/digest.js";
import { createLocalHost } from "../../src/host/local-host.js";
import { createModelGateway } from "../../src/models/gateway.js";
import { LlamaModels } from "../../src/models/local/local-models.js";
import { tryLock } from "../../src/workspace/lock.js";
import { fakeLlama } from "../support/fake-llama.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { request } from "./harness.js";

const WEIGHTS = Buffer.concat([Buffer.from("GGUF"), randomBytes(300_000)]);
const HUB_MODEL = "local/maker/Tiny-GGUF/tiny.gguf";
const CHOICE = { form: { kind: "choice", options: ['a "b"\n', "c"] }, tools: [] } as const;

function machine(variables: Record<string, string>, memory = 16e9, folder = temporaryFolder()) {
  const models = new LlamaModels({ host: createLocalHost(variables), folder, tryLock, memory });
  onTestFinished(() => models.close());
  return {
    models,
    folder,
    gateway: (id: string) =>
      createModelGateway({ settings: modelSettings.parse({ strong: [id] }), variables, local: models.provider }),
    download: (onProgress = () => {}) =>
      models.download(HUB_MODEL, { signal: new AbortController().signal, onProgress }),
    files: () => readdirSync(join(folder, "maker/Tiny-GGUF")),
    weights: () => readFileSync(join(folder, "maker/Tiny-GGUF/tiny.gguf")),
  };
}

async function listen(handle: RequestListener): Promise<string> {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A hub that redirects to its storage. With `stalls`, the first answer stops half way until it is cut. */
async function hub({ stored = WEIGHTS, stalls = false, ranges = true, status = 302 } = {}) {
  const reads: { range?: string; authorization?: string }[] = [];
  let stalled: ServerResponse | undefined;
  const storage = await listen(({ headers: { range, authorization } }, response) => {
    const from = ranges ? Number(/\d+/.exec(range ?? "0")) : 0;
    response.writeHead(from > 0 ? 206 : 200, { "content-length": stored.length - from, etag: `"${"0".repeat(64)}"` });
    if (reads.push({ range, authorization }) > 1 || !stalls) return void response.end(stored.subarray(from));
    stalled = response;
    response.write(stored.subarray(0, stored.length / 2));
  });
  const endpoint = await listen(({ url, headers }, response) => {
    const isKnown = url === "/maker/Tiny-GGUF/resolve/main/tiny.gguf" && headers.authorization === "Bearer made-up";
    const facts = { "x-linked-etag": `"${sha256(WEIGHTS)}"`, "x-linked-size": WEIGHTS.length };
    response.writeHead(isKnown ? status : 404, { location: storage, ...facts }).end();
  });
  const variables = { ...fakeLlama().variables, HF_ENDPOINT: endpoint, HF_TOKEN: "made-up" };
  return { reads, cut: () => void stalled?.socket?.end(), variables };
}

test.each([true, false])(
  "finishes a broken download, and keeps the token from the storage (ranges: %s)",
  async (ranges) => {
    const { reads, cut, variables } = await hub({ stalls: true, ranges });
    const { download, weights, files } = machine(variables);
    await download(cut);
    expect([weights().equals(WEIGHTS), files()]).toEqual([true, ["tiny.gguf"]]);
    expect(reads).toEqual([{}, { range: expect.stringMatching(/^bytes=[1-9]\d*-$/) }]);
  },
);

test("downloads once for two processes", async () => {
  const { reads, variables } = await hub();
  const first = machine(variables);
  await Promise.all([first.download(), machine(variables, 16e9, first.folder).download()]);
  expect([first.weights().equals(WEIGHTS), reads.length]).toEqual([true, 1]);
});

test("deletes a download that does not match its checksum", async () => {
  const { download, files } = machine((await hub({ stored: Buffer.from(WEIGHTS).reverse() })).variables);
  await expect(download()).rejects.toThrow(/does not match the SHA-256/);
  expect(files()).toEqual([]);
});

test("downloads nothing that the hub refuses or this machine cannot run", async () => {
  await expect(machine((await hub({ status: 403 })).variables).download()).rejects.toThrow(
    /answered 403 for tiny.gguf/,
  );
  const { reads, variables } = await hub();
  await expect(machine(variables, 0.4e9).download()).rejects.toThrow(/needs over 0.5 GB of memory.* has 0.4 GB/);
  await expect(machine({ ...variables, PATH: "" }).download()).rejects.toThrow(/llama-server is not on PATH/);
  expect(reads).toEqual([]);
});

test("offers the best model that fits, or one that is already here", async () => {
  const { variables } = fakeLlama();
  const offers = await Promise.all([4e9, 8e9, 16e9, 33e9].map((memory) => machine(variables, memory).models.offer()));
  expect(offers.map(({ id }) => /[\d.]+B/.exec(id)?.[0])).toEqual(["1.5B", "4B", "7B", "30B"]);
  const { models, folder } = machine(variables);
  writeFiles(folder, { [`${offers[0]?.id.slice("local/".length)}`]: WEIGHTS });
  expect(await models.offer()).toEqual({ ...offers[0], downloaded: true });
  await expect(machine(variables, 2e9).models.offer()).rejects.toThrow(/2.0 GB of memory is too little/);
});

test("does not take a file in the current folder for an offered model", async () => {
  const { models } = machine(fakeLlama().variables);
  const offer = await models.offer();
  const repository = temporaryFolder();
  writeFiles(repository, { [offer.id.slice("local/".length)]: WEIGHTS });
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(repository);
  onTestFinished(() => cwd.mockRestore());
  expect(await models.offer()).toEqual({ ...offer, downloaded: false });
});

test("refuses, before any run, a model that cannot start", async () => {
  const { model, variables, folder } = fakeLlama();
  const { gateway } = machine(variables);
  await expect(machine({}).gateway(model)).rejects.toThrow(/llama-server is not on PATH/);
  await expect(machine(variables, 1e8).gateway(model)).rejects.toThrow(/of memory/);
  await expect(gateway(`local/${folder}/llama-server`)).rejects.toThrow(/is not a GGUF file/);
  await expect(gateway(`local/${folder}`)).rejects.toThrow(/it is a folder/);
  await expect(gateway("local/qwen")).rejects.toThrow(/names no GGUF file/);
  await expect(gateway("local/maker/Tiny/../../../tiny.gguf")).rejects.toThrow(/There is no model file/);
  await expect(gateway("local/maker/Big/big-00001-of-00003.gguf")).rejects.toThrow(/split model/);
});

test("shares one server that sees no credential, starts it again if it dies, and ends it", async () => {
  const { model, variables, log } = fakeLlama({ replies: ["c", "c"] });
  const { gateway, models } = machine({ ...variables, OPENAI_API_KEY: "made-up", LLAMA_ARG_THREADS: "1" });
  const ask = async () => (await gateway(model)).complete(request(CHOICE));
  const answered = { ok: true, message: { text: "c" }, charges: [{ costUsd: 0, usage: { inputTokens: 90 } }] };
  expect(await Promise.all([ask(), ask()])).toMatchObject([answered, answered]);
  const [start, first] = log();
  expect(start.variables.filter((name: string) => /OPENAI|THREADS/.test(name))).toEqual(["LLAMA_ARG_THREADS"]);
  expect(first.grammar).toBe(String.raw`root ::= "a \x22b\x22\x0a" | "c"`);
  process.kill(start.pid, "SIGKILL");
  expect(await ask()).toMatchObject(answered);
  await models.close();
  expect(() => process.kill(log()[3].pid, 0)).toThrow(/ESRCH/);
});

test.each([
  ["ggml_aligned_malloc: failed to allocate 9000 MB", /ran out of memory.*smaller model/],
  ["error loading model: unknown architecture", /could not load the model: error loading model: unknown architecture/],
])("says why the server did not start: %s", async (failure, reason) => {
  const { model, variables } = fakeLlama({ failure });
  const outcome = await (await machine(variables).gateway(model)).complete(request(CHOICE));
  expect(outcome).toMatchObject({ ok: false, failure: "cannot_run", reason: expect.stringMatching(reason) });
});

test("does not ask for a tool call that the chat template cannot express", async () => {
  const { model, variables } = fakeLlama();
  const outcome = await (await machine(variables).gateway(model)).complete(request());
  expect(outcome).toMatchObject({ failure: "cannot_run", reason: expect.stringContaining("has no tools") });
});
