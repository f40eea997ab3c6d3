import type { ModelInfo, ModelRequest } from "../ports/model.js";
import { attempt } from "./attempt.js";
import type { ModelFacts } from "./catalogue.js";
import { mayBeAboutImages, type Problem } from "./problem.js";
import { estimateInputTokens, toCallOptions } from "./prompt.js";
import type { Api, Attempt } from "./providers/provider.js";
import type { SelectedModel } from "./selection.js";

/** With less room than this, a reply would be of no use. */
const LEAST_OUTPUT_TOKENS = 256;
/** A server may give a lower bound for the input in place of its size, so that each correction gains little. */
const MOST_CORRECTIONS = 4;
const NO_SUCH_ROUTE = [404, 405, 501];

/** One model. It fits each request to the model's limits, and learns the true ones from the provider's refusals. */
export class Model implements ModelInfo {
  readonly id: string;
  contextTokens: number;
  private outputLimit: number;
  private sendsThinking = true;
  private sendsImages = true;

  constructor(
    readonly selected: SelectedModel,
    readonly facts: ModelFacts,
    readonly fetch: typeof globalThis.fetch,
    private apis: readonly [Api, ...Api[]],
  ) {
    this.id = selected.id;
    this.contextTokens = facts.contextTokens;
    this.outputLimit = facts.maxOutputTokens;
  }

  get maxOutputTokens(): number {
    return Math.min(this.outputLimit, this.contextTokens);
  }

  maxCostUsd(inputTokens: number, outputTokens: number): number {
    const input = Math.ceil(Math.max(0, inputTokens));
    const usage = { inputTokens: input, outputTokens: Math.ceil(Math.max(0, outputTokens)), cacheReadTokens: 0 };
    const { costUsd } = this.facts.pricing;
    return Math.max(costUsd({ ...usage, cacheWriteTokens: input }), costUsd({ ...usage, cacheWriteTokens: 0 }));
  }

  /** Bills at most once: only a request that was turned away unbilled is corrected and sent again. */
  async ask(request: ModelRequest): Promise<Attempt> {
    if (this.sendsImages && request.images?.length) {
      const result = await this.askWithinLimits(request);
      if (!result.problem || !mayBeAboutImages(result.problem)) return result;
      this.sendsImages = false;
      request.onNotice?.(`${this.id} did not take the ticket's images, and goes on without them.`);
      if (result.charge) return { ...result, problem: { ...result.problem, failure: "unavailable" } };
    }
    return this.askWithinLimits({ ...request, images: [] });
  }

  private async askWithinLimits(request: ModelRequest): Promise<Attempt> {
    const estimate = estimateInputTokens(request);
    const declaredWindow = this.selected.override.contextTokens;
    if (declaredWindow && estimate + LEAST_OUTPUT_TOKENS > declaredWindow) {
      const detail = `about ${estimate} tokens leave no room for a reply in a window of ${declaredWindow}`;
      return { problem: { failure: "context_overflow", detail } };
    }
    let allowance = this.allowanceFor(request, estimate);
    for (let corrections = 0; ; corrections++) {
      const result = await this.send(request, estimate, allowance);
      const { problem } = result;
      if (!problem) return result;
      const dropsThinking = problem.staleThinking && this.sendsThinking;
      this.learn(problem);
      const input = Math.max(problem.inputTokens ?? 0, estimate);
      const smaller = Math.min(allowance, this.allowanceFor(request, input));
      const helps = dropsThinking || (smaller < allowance && input + LEAST_OUTPUT_TOKENS <= this.contextTokens);
      if (!helps || result.charge || corrections === MOST_CORRECTIONS) return result;
      allowance = corrections === 0 ? smaller : Math.ceil(Math.min(smaller, allowance / 2));
    }
  }

  private allowanceFor(request: ModelRequest, inputTokens: number): number {
    const room = Math.max(this.contextTokens - inputTokens, LEAST_OUTPUT_TOKENS);
    return Math.max(1, Math.floor(Math.min(request.maxOutputTokens, this.outputLimit, room)));
  }

  private learn(problem: Problem): void {
    this.contextTokens = Math.min(this.contextTokens, problem.contextTokens ?? Infinity);
    this.outputLimit = Math.min(this.outputLimit, problem.maxOutputTokens ?? Infinity);
    if (problem.staleThinking) this.sendsThinking = false;
  }

  /** Until one of the server's APIs has answered, a rejection by the first is followed by a try of the next. */
  private async send(request: ModelRequest, estimatedInputTokens: number, maxOutputTokens: number): Promise<Attempt> {
    const sendTo = async (api: Api): Promise<Attempt> => {
      const options = { ...toCallOptions(request, api, this.sendsThinking ? this.id : undefined), maxOutputTokens };
      const { pricing } = this.facts;
      const result = await (api.attempt ?? attempt)({
        modelId: this.id,
        api,
        pricing,
        request,
        options,
        estimatedInputTokens,
      });
      if (!result.problem) this.apis = [api];
      return result;
    };
    const [likeliest, other] = this.apis;
    const first = await sendTo(likeliest);
    if (!other || first.charge || first.problem?.failure !== "rejected") return first;
    const second = await sendTo(other);
    return NO_SUCH_ROUTE.includes(second.problem?.status ?? 0) ? first : second;
  }
}
