import { randomBytes } from "node:crypto";
import { readdirSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createTrimmer } from "../../src/app/caches/trim.js";
import { startCacheUpkeep } from "../../src/app/caches/upkeep.js";
import { composeServices } from "../../src/app/compose/compose.js";
import { withRepository } from "../../src/app/repositories/with-repository.js";
import { resolveSettings } from "../../src/config/settings-files.js";
import { namesIn } from "../../src/workspace/disk.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";
import { newRun } from "../support/runs.js";
import { SHELL_PROJECT } from "../support/shell-project.js";

async function machine(cache: object) {
  const home = temporaryFolder();
  writeFiles(home, { "config.yml": JSON.stringify({ cache }) });
  const services = await composeServices({ variables: { ...process.env, PULLWRIGHT_HOME: home } });
  onTestFinished(() => services.close());
  const { workspaces } = await services.sandboxedFor(resolveSettings({ operator: services.operator }));
  const kept = (cache: string) => namesIn(join(home, cache)).map((name) => name.split("-")[0]);
  return { home, services, workspaces, kept: (cache: string) => kept(cache).sort() };
}

const named = (name: string, files = {}) =>
  createRepository({ ...SHELL_PROJECT, ...files }, { folder: join(temporaryFolder(), name) }).folder;

test("the longest unused go first, until the rest fits, and nothing goes that is in use", async () => {
  // Each takes a megabyte in its mirror, and two in its checkout, which has its own history.
  const { home, services, workspaces, kept } = await machine({ diskMb: 10 });
  const open = (repo: string) =>
    withRepository(services, repo, async (repository) => {
      const { commit } = await repository.pin();
      await (await services.codebases()).open({ repository, commit });
      return workspaces.open({ repository, baseCommit: commit, changes: [] });
    });
  const repos = ["held", "old", "newer", "newest"].map((name) => named(name, { "big.bin": randomBytes(2 ** 20) }));
  const held = await open(repos[0] ?? "");
  for (const repo of repos.slice(1)) await (await open(repo)).dispose();
  const trim = createTrimmer(services);
  expect(await trim()).toMatchObject({ removed: 0, fullness: expect.toSatisfy((share: number) => share > 1) });

  for (const [index, repo] of repos.entries()) {
    const time = new Date(Date.now() - (10 - index) * 3600_000);
    const own = (cache: string) =>
      readdirSync(join(home, cache)).filter((name) => name.startsWith(`${basename(repo)}-`));
    for (const name of own("checkouts")) utimesSync(join(home, "checkouts", name, "users"), time, time);
    for (const name of index > 0 ? own("mirrors") : []) utimesSync(join(home, "mirrors", name), time, time);
  }

  const { fullness, busyness } = await trim();
  expect(fullness).toBeLessThanOrEqual(1);
  // Only the held mirror is recent, so there is room to warm.
  expect(busyness).toBeLessThan(0.3);
  for (const cache of ["mirrors", "index", "checkouts"]) expect(kept(cache)).toEqual(["held", "newer", "newest"]);
  expect(String(await held.readFile("src/add.js"))).toContain("a - b");
  await held.dispose();
  await (await open(repos[1] ?? "")).dispose();
  expect(kept("index")).toContain("old");
});

test("the busiest repositories are warmed, and one that is gone stops no other", async () => {
  const { services, kept } = await machine({ warmRepositories: 2 });
  const runsByRepo = { "/no/such/repository": 5, [named("busy")]: 4, [named("quiet")]: 3 };
  for (const [repo, count] of Object.entries(runsByRepo)) {
    for (let number = 0; number < count; number++) {
      await services.store.runs.create({
        ...newRun(`${count}-${number}`),
        request: { repo, requestedBy: "a", served: true },
      });
    }
  }
  const log: string[] = [];
  const upkeep = startCacheUpkeep(services, { warm: true, log: (text) => log.push(text) });
  await vi.waitFor(() => expect(kept("checkouts")).toEqual(["busy"]), 60_000);
  await upkeep.stop();

  expect([kept("mirrors"), kept("index")]).toEqual([["busy"], ["busy"]]);
  expect(log).toEqual([expect.stringContaining("/no/such/repository could not be warmed")]);
});
