import { expect, onTestFinished, test, vi } from "vitest";
import { composeServices } from "../../../src/app/compose/compose.js";
import { startService } from "../../../src/app/service/service.js";
import { temporaryFolder, writeFiles } from "../../support/folders.js";
import { SILENT } from "../../support/scripted-workflow.js";
import { FakeJira, JIRA } from "../../trackers/fake-jira.js";

test("the health report and the metrics name a tracker for as long as it cannot be polled", async () => {
  const fake = await new FakeJira(true).start();
  fake.faults.push(...Array(10_000).fill({ status: 401, body: `${JIRA.token}-long-enough is revoked` }));
  const home = temporaryFolder();
  const trackers = { jira: { kind: "jira", url: fake.site, user: JIRA.user, projects: { SHOP: "work:acme/shop" } } };
  writeFiles(home, { "config.yml": JSON.stringify({ trackers, service: { pollSeconds: 0.1 } }) });
  const variables = { PULLWRIGHT_HOME: home, JIRA_TOKEN: JIRA.token, OLD_TOKEN: `${JIRA.token}-long-enough` };
  const services = await composeServices({ variables });
  const service = await startService(services, { observer: SILENT, log() {} });
  onTestFinished(() => service.stop().then(() => services.close()));
  const metrics = await services.telemetry.metrics();
  const gauge = async () => (await metrics.render(await service.health())).text.match(/^pullwright_poll_failing.*/gm);

  await vi.waitFor(async () => expect(await gauge()).toEqual(['pullwright_poll_failing{connection="jira"} 1']), 60_000);
  const { pollFailures } = await service.health();
  expect(pollFailures).toMatchObject([{ connection: "jira", reason: expect.stringContaining("401") }]);
  expect(pollFailures[0]?.reason).not.toContain(variables.OLD_TOKEN);

  fake.faults.length = 0;
  await vi.waitFor(async () => expect(await gauge()).toBeNull(), 60_000);
});
