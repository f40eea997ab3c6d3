import { expect, onTestFinished, vi } from "vitest";
import { composeServices } from "../../src/app/compose/compose.js";
import { isFleet } from "../../src/app/fleet-mode.js";
import { type ServiceOptions, startService } from "../../src/app/service/service.js";
import { startWorker } from "../../src/app/service/worker.js";
import type { ServiceSettings } from "../../src/config/service-settings.js";
import type { Run, RunKind } from "../../src/domain/run.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { newRun } from "../support/runs.js";
import { type Script, SILENT, scriptedDrive } from "../support/scripted-workflow.js";

export const SECRET = "hunter2-hunter2";

/** Gives the variables that choose an empty store and its engine. */
export type Backend = () => Promise<Record<string, string>>;

export const eventually = <Value>(check: () => Value | Promise<Value>) =>
  vi.waitFor(check, { timeout: 300_000, interval: 100 });

export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** A store, and the means to start a service and workers on it. Without a script, runs go through the real stages. */
export async function engineScene(backend: Backend, operator: object = {}, given: Record<string, string> = {}) {
  const home = temporaryFolder();
  // Temporal can hand a turn to a worker that has just stopped, and takes a lease to find that out.
  writeFiles(home, { "config.yml": JSON.stringify({ fleet: { leaseSeconds: 20 }, ...operator }) });
  const variables = { ...process.env, ...(await backend()), ...given, A_SECRET: SECRET, PULLWRIGHT_HOME: home };
  const services = await composeServices({ variables });
  onTestFinished(() => services.close());
  const { store } = services;
  const logged: string[] = [];

  const using = (settings: Partial<ServiceSettings>) => ({
    ...services,
    operator: { ...services.operator, service: { retrySeconds: 0.05, shutdownSeconds: 0, ...settings } },
  });
  const optionsFor = (script?: Script): ServiceOptions => ({
    observer: SILENT,
    log: (text) => void logged.push(text),
    drive: script && scriptedDrive(store, script, services.fleet.leaseSeconds * 1000),
  });

  async function serve(script?: Script, settings: Partial<ServiceSettings> = {}) {
    const service = await startService(using(settings), optionsFor(script));
    onTestFinished(() => service.stop());
    return service;
  }

  async function join(script?: Script, settings: Partial<ServiceSettings> = {}) {
    const worker = await startWorker(using(settings), optionsFor(script));
    onTestFinished(() => worker.stop());
    await worker.joined;
    return worker;
  }

  return {
    services,
    store,
    variables,
    logged,
    serve,
    join,
    /** A run's repository is the first letter of its id. */
    async add(ids: string, forge = "hub", kind: RunKind = "fix") {
      for (const id of ids.split(" ")) {
        const repo = id.charAt(0);
        const request = { repo, requestedBy: "tester", served: true, forge: { name: forge, path: repo } };
        await store.runs.create({ ...newRun(id), kind, request });
      }
    },
    /** All that it takes for runs to be driven. */
    async start(script?: Script, settings: Partial<ServiceSettings> = {}) {
      const worker = isFleet(services) ? await join(script, settings) : undefined;
      const service = await serve(script, settings);
      return { health: service.health, stop: () => Promise.all([worker?.stop(), service.stop()]) };
    },
    reaches: (id: string, state: Partial<Run>) =>
      eventually(async () => {
        const run = await store.runs.get(id);
        expect(run, [run?.reason, ...logged].join("\n")).toMatchObject(state);
      }),
  };
}
