import { totalmem } from "node:os";
import type { LocalModelOffer } from "../../ports/local-models.js";

export const GB = 1e9;

/** Best first. Each is open under Apache 2.0, ungated and one file, and leaves memory for the tests. */
const OFFERS = [
  {
    name: "unsloth/Qwen3-Coder-30B-A3B-Instruct-GGUF/Qwen3-Coder-30B-A3B-Instruct-Q4_K_M.gguf",
    bytes: 18.6 * GB,
    leastMemory: 31 * GB,
    usesTools: true,
  },
  {
    name: "Qwen/Qwen2.5-Coder-7B-Instruct-GGUF/qwen2.5-coder-7b-instruct-q4_k_m.gguf",
    bytes: 4.7 * GB,
    leastMemory: 12 * GB,
  },
  {
    name: "unsloth/Qwen3-4B-Instruct-2507-GGUF/Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
    bytes: 2.5 * GB,
    leastMemory: 7.5 * GB,
  },
  {
    name: "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF/qwen2.5-coder-1.5b-instruct-q4_k_m.gguf",
    bytes: 1.1 * GB,
    leastMemory: 3 * GB,
  },
];

/** The machine's memory, or a container's share of it. */
export const memoryLimit = (): number => Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);

/** Those that suit `memory`, best first. */
export const offersFor = (memory: number): Omit<LocalModelOffer, "downloaded">[] =>
  OFFERS.filter(({ leastMemory }) => leastMemory <= memory).map(({ name, bytes }) => ({
    id: `local/${name}`,
    bytes,
    licence: "Apache 2.0",
  }));

export const isOffered = (name: string): boolean => OFFERS.some((offer) => offer.name === name);

/** Whether a model is known to be able to choose its own tools, and so needs no guide. */
export const usesTools = (name: string): boolean => OFFERS.some((offer) => offer.name === name && offer.usesTools);
