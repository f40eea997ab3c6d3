import { readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { launch, pullwright } from "../support/command-line.js";
import { startFakeAnthropic } from "../support/fake-anthropic.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";
import { following, TICKET } from "../support/scripted-fix.js";
import { SHELL_FIX, SHELL_PROJECT } from "../support/shell-project.js";
import { TEMPORAL_PATH } from "../support/temporal.js";

function processesNaming(text: string): string[] {
  const commandOf = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  return readdirSync("/proc")
    .map(commandOf)
    .filter((command) => command.includes(text));
}

test("a local fleet proves a ticket, refuses a second of itself, and leaves no process behind", async () => {
  const home = temporaryFolder();
  const repository = createRepository(SHELL_PROJECT);
  const model = await startFakeAnthropic(following(SHELL_FIX));
  writeFiles(home, { "config.yml": JSON.stringify({ server: { repositories: [repository.folder] } }) });
  const options = {
    home,
    variables: { ...model.variables, PATH: TEMPORAL_PATH, PULLWRIGHT_POSTGRES_PASSWORD: "another-fleets" },
  };
  const fleet = launch(["fleet", "--workers", "1", "--port", "0", "--json"], options);
  onTestFinished(async () => {
    fleet.child.kill();
    await Promise.all([fleet.ended, model.close()]);
    rmSync(realpathSync(join(home, "fleet/postgres")), { recursive: true });
  });
  await vi.waitUntil(() => fleet.output.stdout.endsWith("}\n"), 300_000);
  const { url } = JSON.parse(fleet.output.stdout);
  expect(url, fleet.output.stdout).toBeDefined();

  const run = await pullwright(["run", TICKET, "--repo", repository.folder, "--server", url, "--json"], options);
  expect(repository.git("rev-parse", run.json.branch)).toBe(run.json.proof.head.commit);
  expect(await pullwright(["fleet"], options)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("already running"),
  });

  const places = [home, realpathSync(join(home, "fleet/postgres"))];
  expect(places.flatMap(processesNaming)).not.toEqual([]);
  fleet.child.kill("SIGINT");
  expect((await fleet.ended).code).toBe(0);
  expect(places.flatMap(processesNaming)).toEqual([]);
});

test("it names a missing program, and how to get it", async () => {
  const home = temporaryFolder();
  expect(await pullwright(["fleet"], { home, variables: { PATH: home } })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/needs .*Temporal's command line[\s\S]*on PATH/),
  });
});
