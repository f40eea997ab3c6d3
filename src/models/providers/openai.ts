import type { ModelSettings } from "../../config/model-settings.js";
import type { Api, Provider } from "./provider.js";
import { baseUrl } from "./variables.js";

const OPENAI_URL = "https://api.openai.com/v1";
const OLLAMA_PORT = "11434";

interface Address {
  readonly baseURL: string;
  readonly apiKey?: string;
  readonly headers?: Record<string, string>;
  readonly fetch: typeof fetch;
}

export const openai: Provider = (name, variables) => {
  const apiKey = variables.secret("OPENAI_API_KEY");
  const url = withVersion(variables.url("OPENAI_BASE_URL") ?? OPENAI_URL);
  return {
    url,
    priceList: "openai",
    compatible: { apiKey },
    batchApi: async () => (await import("../batch/openai-batches.js")).openaiBatches,
    async connect(fetch) {
      const address = { baseURL: url, apiKey, fetch };
      return url === OPENAI_URL ? [await responsesApi(name, address)] : eitherApi(name, address);
    },
  };
};

/** Azure's v1 API is OpenAI's under another address, with the deployment as the model. */
export const azure: Provider = (deployment, variables) => {
  const apiKey = variables.secret("AZURE_OPENAI_API_KEY");
  const endpoint = variables.required("AZURE_OPENAI_ENDPOINT", "https://RESOURCE.openai.azure.com");
  const url = `${baseUrl(endpoint, "AZURE_OPENAI_ENDPOINT").replace(/\/openai(\/v1)?$/, "")}/openai/v1`;
  return {
    url,
    priceList: "azure",
    compatible: { apiKey, headers: { "api-key": apiKey } },
    async connect(fetch) {
      const address = { baseURL: url, apiKey, headers: { "api-key": apiKey }, fetch };
      return [await responsesApi(deployment, address), await chatApi(deployment, address)];
    },
  };
};

export const ollama: Provider = (name, variables) => {
  // As Ollama reads it: a bare host has no scheme, and takes the usual port.
  const host = variables.optional("OLLAMA_HOST") ?? "127.0.0.1";
  const address = host.includes("://") ? host : `http://${host}${/:\d+$/.test(host) ? "" : `:${OLLAMA_PORT}`}`;
  const url = withVersion(baseUrl(address, "OLLAMA_HOST"));
  const window = Number(variables.optional("OLLAMA_CONTEXT_LENGTH"));
  return {
    url,
    compatible: {},
    free: !/[:-]cloud$/.test(name),
    contextTokens: Number.isInteger(window) && window > 0 ? window : undefined,
    connect: async (fetch) => [await chatApi(name, { baseURL: url, fetch })],
  };
};

export function compatibleServer(serverName: string, server: ModelSettings["servers"][string]): Provider {
  return (name, variables) => {
    const base = baseUrl(server.baseUrl, `models.servers.${serverName}.baseUrl`);
    const url = new URL(base).pathname === "/" ? `${base}/v1` : base;
    const apiKey = server.keyVariable && variables.secret(server.keyVariable);
    const headers = Object.fromEntries(
      Object.entries(server.headers).map(([header, value]) => [
        header,
        value.replace(/\$\{(\w+)\}/g, (_, variable) => variables.secret(variable, `the value for ${header}`)),
      ]),
    );
    return {
      url,
      free: server.free,
      compatible: { apiKey, headers },
      connect: async (fetch) => [await chatApi(name, { baseURL: url, apiKey, headers, fetch })],
    };
  };
}

const withVersion = (url: string): string => (/\/v\d/.test(new URL(url).pathname) ? url : `${url}/v1`);

const isOpenAiReasoner = (name: string): boolean => /^(o\d|gpt-([5-9]|[1-9]\d\b(?!-turbo))|codex)/.test(name);

/** More servers have chat completions, but only the Responses API carries reasoning from turn to turn. */
async function eitherApi(name: string, address: Address): Promise<[Api, Api]> {
  const [responses, chat] = await Promise.all([responsesApi(name, address), chatApi(name, address)]);
  return isOpenAiReasoner(name) ? [responses, chat] : [chat, responses];
}

async function responsesApi(name: string, address: Address): Promise<Api> {
  const { createOpenAI } = await import("@ai-sdk/openai");
  // The journal is the only history, so nothing may depend on what the provider keeps.
  return { model: createOpenAI(address).responses(name), options: { openai: { store: false } } };
}

export async function chatApi(name: string, address: Address): Promise<Api> {
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const provider = createOpenAICompatible({
    ...address,
    name: "compatible",
    includeUsage: true,
    transformRequestBody: isOpenAiReasoner(name)
      ? ({ max_tokens, ...body }) => ({ ...body, max_completion_tokens: max_tokens })
      : undefined,
  });
  return { model: provider.chatModel(name) };
}
