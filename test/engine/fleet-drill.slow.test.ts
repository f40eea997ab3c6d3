import { expect, onTestFinished, test } from "vitest";
import { fleetDrill } from "../support/fleet-drill.js";
import { startGitea } from "../support/gitea.js";

test("each ticket gets one pull request, while a worker is frozen, one is killed and every other part restarts", async () => {
  const gitea = await startGitea();
  onTestFinished(() => gitea.stop());

  const drill = await fleetDrill(gitea, { tickets: 5, kills: 1, leaseSeconds: 10 });

  expect(drill).toMatchObject({
    delivered: 5,
    duplicates: { runs: 0, pullRequests: 0, branches: 0, comments: 0 },
    crashes: 0,
  });
  expect(drill.takenOver.frozen).toBeGreaterThan(0);
});
