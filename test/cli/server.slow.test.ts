import { existsSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { launch, pullwright } from "../support/command-line.js";
import { fixScene } from "../support/fix-scene.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { call, following, HONEST_FIX, TICKET } from "../support/scripted-fix.js";
import { startServe } from "../support/served.js";

const TOKEN = "a-token-only-for-tests";
const until = (condition: () => boolean) => vi.waitUntil(condition, { timeout: 200_000, interval: 20 });

test("run and runs work through a server as they do locally, across its restart, with no state folder", async () => {
  const script = following([call("hand_back", { reason: "Should add accept strings?" }), ...HONEST_FIX]);
  let stalls = true;
  const scene = await fixScene({
    script: (request) => (stalls && request.turn === 2 ? { fault: "stall" } : script(request)),
  });
  const tokens = { dana: { variable: "DANA_TOKEN", role: "operator" } };
  const settings = {
    server: { tokens, repositories: [scene.folder], maxBudgetUsd: 30 },
    service: { shutdownSeconds: 0 },
  };
  writeFiles(scene.home, { "config.yml": JSON.stringify(settings) });
  const serving = { home: scene.home, variables: { ...scene.model.variables, DANA_TOKEN: TOKEN } };
  let server = await startServe(serving);
  onTestFinished(async () => void (await server.stop()));
  const laptop = temporaryFolder();
  scene.git("clone", "--quiet", scene.folder, join(laptop, "checkout"));
  const start = (args: string[], variables = {}) =>
    launch(args, {
      home: join(laptop, "state"),
      cwd: join(laptop, "checkout", "src"),
      variables: { PULLWRIGHT_SERVER: server.url, PULLWRIGHT_TOKEN: TOKEN, ...variables },
    });
  const remote = (...args: string[]) => start(args).ended;

  const asked = await remote("run", TICKET, "--json");
  const { runId } = asked.json;
  expect([asked.code, asked.json.finalStatus, asked.json.repo]).toEqual([1, "needs_human", scene.folder]);
  expect(asked.stderr).toMatch(new RegExp(`^Run ${runId}: [^]*base is main`));

  const revising = start(["runs", "revise", runId, "No: numbers only."]);
  await until(() => scene.model.requests.some(({ turn }) => turn === 2));
  expect((await server.stop("SIGINT")).code).toBe(0);
  stalls = false;
  server = await startServe(serving, Number(new URL(server.url).port));
  const revised = await revising.ended;
  expect([revised.code, revised.stdout]).toEqual([0, expect.stringContaining("Ready for review")]);
  expect(revised.stdout).toContain(`pullwright runs diff ${runId} --server ${server.url} | git apply`);
  expect(revised.stderr.match(/✓ plan|Lost the server|✓ edit_file/g)).toEqual([
    "✓ plan",
    "Lost the server",
    "✓ edit_file",
  ]);

  for (const args of [["list"], ["list", "--json"], ["show", runId], ["diff", runId], ["show", "ffff", "--json"]]) {
    const [there, here] = await Promise.all([remote("runs", ...args), scene.pullwright("runs", ...args)]);
    expect([there.code, there.stderr]).toEqual([here.code, here.stderr]);
    const withoutHints = ({ stdout }: typeof here) => stdout.replace(/^pullwright runs .*/gm, "");
    expect(withoutHints(there)).toBe(withoutHints(here));
  }

  const refused: [string[], object, number, RegExp][] = [
    [["runs", "apply", runId], {}, 2, /runs diff .* \| git apply/],
    [["runs", "resume", runId, "--model", "anthropic/other"], {}, 2, /keeps the model/],
    [["runs", "resume", runId, "--budget", "1"], {}, 2, /has not stopped/],
    [["runs", "approve", runId, "--budget", "1"], {}, 2, /only `runs resume`/],
    [["run", TICKET, "--include-uncommitted"], {}, 2, /uncommitted/],
    [["run", TICKET, "--budget", "31"], {}, 2, /at most \$30/],
    [["runs", "list"], { PULLWRIGHT_TOKEN: "" }, 2, /PULLWRIGHT_TOKEN/],
    [["runs", "list", "--server", "nowhere"], {}, 2, /address is not valid/],
    [["clean", "--server", server.url], {}, 2, /for run, runs and campaign/],
  ];
  for (const [args, variables, code, cause] of refused) {
    expect(await start(args, variables).ended).toMatchObject({ code, stderr: expect.stringMatching(cause) });
  }

  const poor = (await remote("run", `${TICKET} Cheaply.`, "--budget", "0.0001", "--json")).json;
  expect(poor.handBack.cause).toBe("budget");
  expect((await remote("runs", "resume", poor.runId, "--budget", "31")).stderr).toContain("at most $30");
  const raised = await remote("runs", "resume", poor.runId, "--budget", "30", "--json");
  expect(raised.json.reason).toBe("Should add accept strings?");

  await server.stop();
  expect(await remote("runs", "list")).toMatchObject({ code: 1, stderr: expect.stringContaining("did not answer") });
  expect(existsSync(join(laptop, "state"))).toBe(false);
});

test("serve needs a model and a free port, and with no tokens answers this machine alone", async () => {
  const home = temporaryFolder();
  const variables = { ANTHROPIC_API_KEY: "never-sent", ANTHROPIC_BASE_URL: (await fixScene()).model.url };
  const server = await startServe({ home, variables });
  onTestFinished(async () => void (await server.stop()));
  const statusWith = (headers: Record<string, string>) =>
    new Promise((resolve) =>
      get(`${server.url}/api/v1/runs`, { headers }, (answer) => resolve(answer.resume().statusCode)),
    );
  const tried = [{}, { host: "shop.example" }, { origin: "https://shop.example" }] as Record<string, string>[];

  expect(await Promise.all(tried.map(statusWith))).toEqual([200, 403, 403]);

  const port = new URL(server.url).port;
  const failure = (cause: RegExp) => ({ code: 2, stderr: expect.stringMatching(cause) });
  expect(await pullwright(["serve", "--port", port], { home, variables })).toMatchObject(failure(/is in use/));
  expect(await pullwright(["serve", "--port", port], { home })).toMatchObject(failure(/Set ANTHROPIC_API_KEY/));
});
