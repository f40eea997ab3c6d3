import type { ModelSettings } from "../config/model-settings.js";
import { PullwrightError } from "../domain/errors.js";
import { oneLine } from "../domain/text.js";
import { anthropic } from "./providers/anthropic.js";
import { bedrock } from "./providers/bedrock.js";
import { azure, compatibleServer, ollama, openai } from "./providers/openai.js";
import type { Endpoint, Provider } from "./providers/provider.js";
import { ProviderVariables, type Variables } from "./providers/variables.js";
import { vertex } from "./providers/vertex.js";

export interface ModelSetup {
  readonly settings: ModelSettings;
  readonly variables: Variables;
  /** Runs models on this machine. */
  readonly local?: Provider;
}

/** A model that has all that it needs. */
export interface SelectedModel {
  readonly id: string;
  readonly name: string;
  readonly endpoint: Endpoint;
  readonly override: ModelSettings["overrides"][string];
  hideSecrets(text: string): string;
}

/** Throws a `config` error, with its cure, for a model that cannot be used. */
export function selectModel(written: string, setup: ModelSetup): SelectedModel {
  const { providerName, name } = parseId(written);
  const id = `${providerName}/${name}`;
  const provider = providerNamed(providerName, setup);
  const variables = new ProviderVariables(id, setup.variables);
  const endpoint = provider(name, variables, setup.settings.overrides[id] ?? {});
  const override = { contextTokens: endpoint.contextTokens, ...setup.settings.overrides[id] };
  if (providerName === "ollama" && !override.contextTokens) {
    throw new PullwrightError(
      "config",
      `The context window of ${id} is not known, and Ollama silently drops what does not fit.`,
      `Start Ollama with OLLAMA_CONTEXT_LENGTH=32768 or more, and give that number here too: in the same variable, or as contextTokens under models.overrides."${id}".`,
    );
  }
  return {
    id: `${providerName}/${endpoint.shownName ?? name}`,
    name,
    endpoint,
    override,
    hideSecrets: (text) => variables.hideSecrets(text),
  };
}

function parseId(written: string): { providerName: string; name: string } {
  // Only a local model's name, which is a path, may hold a space.
  const [, providerName, name] = /^([\w.-]+)\/(\S+|(?<=^local\/).+)$/.exec(written.trim()) ?? [];
  if (providerName && name) return { providerName: providerName.toLowerCase(), name };
  throw new PullwrightError(
    "config",
    `"${oneLine(written, 80)}" is not a model id.`,
    "Write it as provider/name, such as anthropic/claude-sonnet-5-6.",
  );
}

function providerNamed(name: string, { settings, local }: ModelSetup): Provider {
  const providers = new Map(
    Object.entries({ anthropic, openai, azure, bedrock, vertex, ollama, ...(local && { local }) }),
  );
  for (const [serverName, server] of Object.entries(settings.servers)) {
    providers.set(serverName, compatibleServer(serverName, server));
  }
  const provider = providers.get(name);
  if (provider) return provider;
  throw new PullwrightError(
    "config",
    `There is no model provider named "${name}".`,
    `Use one of ${[...providers.keys()].join(", ")}, or add an OpenAI-compatible server under models.servers.`,
  );
}
