import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { pullwright } from "../test/support/command-line.js";
import { type AnthropicRequest, startFakeAnthropic } from "../test/support/fake-anthropic.js";
import { makeFolder, removeFolder } from "../test/support/folders.js";
import { createParts } from "../test/support/parts.js";
import { createRepository } from "../test/support/repositories.js";
import { BUGGY_PROJECT, call, plan, TICKET } from "../test/support/scripted-fix.js";
import { type Figure, median } from "./figure.js";

const execute = promisify(execFile);
const STEPS = 510;
const ROUNDS = 41;

export default async function harness(): Promise<Figure[]> {
  const folder = makeFolder();
  try {
    const { folder: repo } = createRepository(BUGGY_PROJECT, { folder: join(folder, "repository") });
    return [await sandboxCost(join(folder, "parts"), repo), ...(await longRun(folder, repo)), await startUp()];
  } finally {
    removeFolder(folder);
  }
}

/** The medians of two tasks that take turns, so that the machine's load falls on both alike. */
async function sideBySide(ours: () => Promise<unknown>, peer: () => Promise<unknown>): Promise<[number, number]> {
  const timed = async (task: () => Promise<unknown>): Promise<number> => {
    const start = performance.now();
    await task();
    return performance.now() - start;
  };
  const pairs: [number, number][] = [];
  for (let round = 0; round < ROUNDS; round++) pairs.push([await timed(ours), await timed(peer)]);
  return [median(pairs.map(([first]) => first)), median(pairs.map(([, second]) => second))];
}

async function sandboxCost(home: string, repo: string): Promise<Figure> {
  const { git, workspaces } = createParts(home);
  const repository = await git.open(repo);
  const workspace = await workspaces.open({ repository, baseCommit: (await repository.pin()).commit, changes: [] });
  const [sandboxed, bare] = await sideBySide(
    () => workspace.exec({ script: "true" }),
    () => execute("bash", ["-c", "true"]),
  );
  await workspace.dispose();
  await repository.close();
  const peer = `${bare.toFixed(1)} ms bare, ${(sandboxed / bare).toFixed(1)}x`;
  return {
    name: "A sandboxed command's extra time",
    value: sandboxed - bare,
    unit: "ms",
    target: { atMost: 25 },
    peer,
  };
}

async function startUp(): Promise<Figure> {
  const [help, node] = await sideBySide(
    () => execute(process.execPath, ["dist/bundle/main.js", "--help"]),
    () => execute(process.execPath, ["-e", "0"]),
  );
  return {
    name: "--help",
    value: help / node,
    unit: "x",
    target: { atMost: 3 },
    peer: `node -e 0, ${node.toFixed(0)} ms`,
  };
}

/** Edits and reads take turns. An edit is the dearest step, since it ends in a checkpoint. */
function stepAt(turn: number): ReturnType<typeof call> {
  if (turn === 0) return plan("src/notes.js");
  if (turn >= STEPS) return call("hand_back", { reason: "The benchmark is over." });
  const content = Array.from({ length: 12 }, (_, line) => `export const note${line} = "step ${turn}";\n`).join("");
  return turn % 2 ? call("write_file", { path: "src/notes.js", content }) : call("read_file", { path: "src/notes.js" });
}

async function longRun(home: string, repo: string): Promise<Figure[]> {
  const arrivals: number[] = [];
  const model = await startFakeAnthropic(({ turn }) => {
    arrivals[turn] = performance.now();
    return { calls: [stepAt(turn)], usage: { inputTokens: 100 } };
  });
  await writeFile(join(home, "config.yml"), `budget: { steps: ${STEPS + 1} }\n`);
  const args = ["run", TICKET, "--repo", repo, "--model", "anthropic/claude-sonnet-5-6", "--json"];
  const { json } = await pullwright(args, { home, variables: model.variables });
  const requests = [...model.requests];
  if (requests.length <= STEPS) throw new Error(`The run ended after ${requests.length} steps: ${json.reason}`);

  const stepCost = async (step: number, around: number): Promise<Figure> => {
    const gaps = Array.from({ length: 2 * around + 1 }, (_, index) => step - around + index).map(
      (turn) => (arrivals[turn + 1] ?? Number.NaN) - (arrivals[turn] ?? Number.NaN),
    );
    const [request, whole] = [await bareRequest(model.url, requests[step]), median(gaps)];
    const peer = `the same request sent bare, ${request.toFixed(1)} ms; the whole step, ${whole.toFixed(1)} ms`;
    return {
      name: `The harness's time at step ${step}`,
      value: whole - request,
      unit: "ms",
      target: { atMost: 50 },
      peer,
    };
  };
  const figures = [
    await stepCost(5, 3),
    await stepCost(500, 5),
    promptSize(requests),
    prefixShare(requests.slice(0, 30)),
  ];
  await model.close();
  return figures;
}

async function bareRequest(url: string, request: AnthropicRequest | undefined): Promise<number> {
  const options = {
    method: "POST",
    headers: { "x-api-key": String(request?.headers["x-api-key"]) },
    body: JSON.stringify(request?.body),
  };
  const send = async (): Promise<unknown> => (await fetch(`${url}/v1/messages`, options)).text();
  return (await sideBySide(send, async () => undefined))[0];
}

/** Cache marks move from request to request without changing the conversation. */
const canonical = (value: unknown): string =>
  JSON.stringify(value, (key, inner: unknown) => (key === "cache_control" ? undefined : inner));

function promptSize([first]: readonly AnthropicRequest[]): Figure {
  const value = canonical([first?.body.system, first?.body.tools]).length / 4;
  return {
    name: "System prompt and tools, at four characters a token",
    value,
    unit: "tokens",
    target: { atMost: 2500 },
  };
}

function prefixShare(requests: readonly AnthropicRequest[]): Figure {
  const inputs = requests.map(({ body }) => [body.tools, body.system, ...body.messages].map(canonical).join(""));
  const total = inputs.reduce((sum, input) => sum + input.length, 0);
  const repeated = inputs.reduce(
    (sum, input, index) => sum + (inputs[index + 1]?.startsWith(input) ? input.length : 0),
    0,
  );
  return {
    name: "A 30-step run's input that was sent before",
    value: (100 * repeated) / total,
    unit: "%",
    target: { atLeast: 90 },
  };
}
