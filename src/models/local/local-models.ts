import { existsSync } from "node:fs";
import { basename } from "node:path";
import { keyOf } from "../../domain/digest.js";
import { PullwrightError } from "../../domain/errors.js";
import { fileSize } from "../../domain/text.js";
import type { Host } from "../../ports/host.js";
import type { Download, LocalModelOffer, LocalModels } from "../../ports/local-models.js";
import type { ModelRequest } from "../../ports/model.js";
import type { Provider } from "../providers/provider.js";
import type { TryLock } from "./download.js";
import { LlamaServer } from "./llama-server.js";
import { checkModelFile, locateModel, type ModelFile } from "./model-file.js";
import { memoryLimit, offersFor, usesTools } from "./offers.js";

const CONTEXT_TOKENS = { guided: 8192, free: 32_768 };
const INSTALL =
  "Install it with `brew install llama.cpp`, or put a release from https://github.com/ggml-org/llama.cpp on PATH.";

interface Machine {
  readonly host: Host;
  /** Where downloads are kept. */
  readonly folder: string;
  readonly tryLock: TryLock;
  readonly memory?: number;
}

/** The `local` provider. All of a process's runs share one server for each model. */
export class LlamaModels implements LocalModels {
  readonly #servers = new Map<string, LlamaServer>();
  readonly #memory: number;

  constructor(private readonly machine: Machine) {
    this.#memory = machine.memory ?? memoryLimit();
  }

  async offer(): Promise<LocalModelOffer> {
    const offers = offersFor(this.#memory).map((offer) => ({
      ...offer,
      downloaded: existsSync(this.#locate(offer.id.slice("local/".length)).path),
    }));
    const offer = offers.find(({ downloaded }) => downloaded) ?? offers[0];
    if (!offer) {
      const cause = `This machine's ${fileSize(this.#memory)} of memory is too little for a local coding model.`;
      throw new PullwrightError("config", cause);
    }
    await this.#program();
    return offer;
  }

  async download(id: string, download: Download): Promise<void> {
    const name = /^local\/(.+)$/i.exec(id.trim())?.[1];
    if (name) await this.#fetch(this.#locate(name), download);
  }

  readonly provider: Provider = (name, _, override) => {
    const file = this.#locate(name);
    const guided = override.guided ?? !usesTools(name);
    const contextTokens = override.contextTokens ?? CONTEXT_TOKENS[guided ? "guided" : "free"];
    const check = async (): Promise<string> => {
      await this.#program();
      if (file.hub && !existsSync(file.path)) return "It is downloaded when first used";
      await checkModelFile(file.path, this.#memory);
      return `It runs from ${file.path}`;
    };
    return {
      url: "http://127.0.0.1",
      // Commits and descriptions name the model, and must not tell where a person keeps their files.
      shownName: basename(name),
      free: true,
      guided,
      contextTokens,
      check,
      connect: async (fetch) => {
        await check();
        const { localApi } = await import("./local-api.js");
        return [await localApi({ fetch, server: (request) => this.#serverFor(file, contextTokens, request) })];
      },
    };
  };

  async close(): Promise<void> {
    await Promise.all([...this.#servers.values()].map((server) => server.stop()));
  }

  #locate(name: string): ModelFile {
    return locateModel(name, this.machine.folder, this.machine.host.homeFolder);
  }

  async #program(): Promise<string> {
    const program = await this.machine.host.which("llama-server");
    if (program) return program;
    throw new PullwrightError("config", "A local model needs llama.cpp, and llama-server is not on PATH.", INSTALL);
  }

  async #fetch({ path, hub }: ModelFile, download: Download): Promise<void> {
    if (!hub || existsSync(path)) return;
    await this.#program();
    const [{ downloadModel }, { HubClient }] = await Promise.all([import("./download.js"), import("./hub.js")]);
    const { host, tryLock } = this.machine;
    await downloadModel({ ...download, hub: new HubClient(hub, host.variables), path, memory: this.#memory, tryLock });
  }

  async #serverFor(file: ModelFile, contextTokens: number, { signal, onNotice }: ModelRequest): Promise<LlamaServer> {
    let told = -1;
    const onProgress = (done: number, total: number): void => {
      const tenths = Math.floor((10 * done) / total);
      if (tenths > told) onNotice?.(`Downloading ${basename(file.path)}: ${10 * tenths}% of ${fileSize(total)}`);
      told = tenths;
    };
    await this.#fetch(file, { signal, onProgress });
    const launch = { program: await this.#program(), path: file.path, contextTokens };
    const key = keyOf(launch);
    const server = this.#servers.get(key) ?? new LlamaServer({ ...launch, variables: this.machine.host.variables });
    this.#servers.set(key, server);
    return server;
  }
}
