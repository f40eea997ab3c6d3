import { PullwrightError } from "../../domain/errors.js";
import { ProviderVariables, type Variables } from "../providers/variables.js";
import { createFetch } from "../transport.js";
import type { HubFile } from "./model-file.js";

const SILENCE_SECONDS = 120;
const MOST_REDIRECTS = 8;

export interface Listing {
  readonly bytes: number;
  readonly sha256: string;
}

/** One file on Hugging Face, or on the mirror that HF_ENDPOINT names. */
export class HubClient {
  readonly #url: URL;
  readonly #token: string | undefined;

  constructor(
    private readonly wanted: HubFile,
    private readonly variables: Variables,
  ) {
    const reader = new ProviderVariables("Hugging Face", variables);
    const endpoint = reader.url("HF_ENDPOINT") ?? "https://huggingface.co";
    this.#url = new URL(`${endpoint}/${wanted.repository}/resolve/main/${wanted.file}`);
    this.#token = reader.optionalSecret("HF_TOKEN");
  }

  get host(): string {
    return this.#url.host;
  }

  /** The hub states the checksum before it redirects to its storage, whose own tags mean something else. */
  async list(signal: AbortSignal): Promise<Listing> {
    const { headers } = await this.#follow({ method: "HEAD", signal }, (response) =>
      response.headers.has("x-linked-etag"),
    );
    const sha256 = /^(?:W\/)?"?([\da-f]{64})"?$/.exec(headers.get("x-linked-etag") ?? headers.get("etag") ?? "")?.[1];
    const bytes = Number(headers.get("x-linked-size") ?? headers.get("content-length"));
    if (sha256 && bytes > 0) return { sha256, bytes };
    throw new PullwrightError(
      "config",
      `${this.host} gives no size and SHA-256 for ${this.wanted.file}, so a download could not be checked.`,
      "Download it yourself, and pass --model local/PATH.",
    );
  }

  /** From `offset` on if the answer is 206, and otherwise from the start. */
  read(offset: number, signal: AbortSignal): Promise<Response> {
    return this.#follow({ signal, headers: offset > 0 ? { range: `bytes=${offset}-` } : {} });
  }

  async #follow(init: RequestInit, isEnough = (_: Response) => false): Promise<Response> {
    let url = this.#url;
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const headers = new Headers(init.headers);
      headers.set("accept-encoding", "identity");
      if (this.#token && url.origin === this.#url.origin) headers.set("authorization", `Bearer ${this.#token}`);
      const send = createFetch(url.href, this.variables, SILENCE_SECONDS, { maxBytes: -1 });
      const response = await send(url, { ...init, headers: Object.fromEntries(headers) });
      const location = response.status < 400 && response.headers.get("location");
      if (response.ok || (location && isEnough(response))) return response;
      await response.body?.cancel();
      if (!location) throw this.#refusal(response.status);
      url = new URL(location, url);
    }
    throw new Error("It redirects too often.");
  }

  #refusal(status: number): Error {
    if (status === 429 || status >= 500) return new Error(`It answered ${status}.`);
    return new PullwrightError(
      "config",
      `${this.host} answered ${status} for ${this.wanted.file} in ${this.wanted.repository}.`,
      "Check the name. A gated or private model needs HF_TOKEN; HF_ENDPOINT names a mirror; --model local/PATH takes a file that you have.",
    );
  }
}
