import { join } from "node:path";
import { composeServices } from "../../src/app/compose/compose.js";
import { type MiningOrder, mine } from "../../src/app/evaluation/mine.js";
import { type EvaluationOrder, runEvaluation } from "../../src/app/evaluation/run-evaluation.js";
import type { Services } from "../../src/app/services.js";
import type { Task } from "../../src/domain/evaluation.js";
import { type AnthropicRequest, startFakeAnthropic } from "./fake-anthropic.js";
import type { FakeAnswer } from "./fake-model-server.js";
import { makeFolder, removeFolder, writeFiles } from "./folders.js";

export type Model = (request: AnthropicRequest) => FakeAnswer | Promise<FakeAnswer>;

const ignore = () => {};
const QUIET = {
  signal: new AbortController().signal,
  onProgress: ignore,
  onWarning: ignore,
  onTask: ignore,
  onAttempt: ignore,
  observer: { onEntry: ignore, onAnnouncement: ignore },
};

/** The real services in this process, with a state folder and a model whose script each evaluation chooses. */
export async function evaluationScene({ settings = "proof: { hunkSeconds: 0 }", variables = {} } = {}) {
  const folder = makeFolder();
  const home = join(folder, "home");
  writeFiles(home, { "config.yml": settings });
  let script: Model = () => ({ status: 400 });
  const model = await startFakeAnthropic((request) => script(request));
  const all = { ...process.env, ...model.variables, ...variables, PULLWRIGHT_HOME: home };
  const services = await composeServices({ variables: all });
  return {
    folder,
    home,
    model,
    services,
    mine: (order: Partial<MiningOrder>) =>
      mine(services, { reviews: false, limit: 30, out: join(folder, "tasks.json"), ...order }, QUIET),
    evaluate(tasks: readonly Task[], played: Model, order: Partial<EvaluationOrder> = {}, using: Services = services) {
      script = played;
      const usual = { set: "tasks.json", k: 1, budgetUsd: 100, concurrency: 1, again: true, requestedBy: "dana" };
      return runEvaluation(using, { ...usual, tasks, model: "anthropic/claude-sonnet-5-6", ...order }, QUIET);
    },
    async close() {
      await services.close();
      await model.close();
      removeFolder(folder);
    },
  };
}

export type EvaluationScene = Awaited<ReturnType<typeof evaluationScene>>;
