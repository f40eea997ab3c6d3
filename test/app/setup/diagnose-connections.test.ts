import { describe, expect, onTestFinished, test } from "vitest";
import { composeServices } from "../../../src/app/compose/compose.js";
import { diagnoseConnection, diagnoseForServing } from "../../../src/app/setup/diagnose-connections.js";
import { diagnoseService } from "../../../src/app/setup/diagnose-service.js";
import { TOKEN } from "../../forges/gitlab/fake-gitlab.js";
import { forgeStage } from "../../forges/gitlab/stage.js";
import { temporaryFolder, writeFiles } from "../../support/folders.js";
import { FakeJira, JIRA } from "../../trackers/fake-jira.js";
import { FakeLinear, LINEAR_KEY } from "../../trackers/fake-linear.js";

async function jira(isCloud: boolean) {
  const fake = await new FakeJira(isCloud).start();
  fake.issue(fake.open("writer", "Totals are off", "A cent is lost.")).labels = ["pullwright"];
  const settings = { kind: isCloud ? "jira" : "jira-data-center", url: fake.site, user: JIRA.user };
  return { fake, settings, variable: "JIRA_TOKEN", token: JIRA.token };
}

async function linear() {
  const fake = await new FakeLinear().start();
  fake.issue(fake.open("writer", "Totals are off", "A cent is lost.")).labels = [{ id: "1", name: "pullwright" }];
  return { fake, settings: { kind: "linear", url: fake.url }, variable: "LINEAR_TOKEN", token: LINEAR_KEY };
}

async function connected(tracker: object, variables: Record<string, string>, settings = {}) {
  const home = temporaryFolder();
  const forges = { work: { kind: "gitea", url: "http://127.0.0.1" } };
  const trackers = { tickets: { projects: { SHOP: "work:acme/shop" }, ...tracker } };
  writeFiles(home, { "config.yml": JSON.stringify({ forges, trackers, ...settings }) });
  const services = await composeServices({ variables: { ...process.env, PULLWRIGHT_HOME: home, ...variables } });
  onTestFinished(() => services.close());
  return services;
}

const diagnose = async (...given: Parameters<typeof connected>) =>
  diagnoseConnection(await connected(...given), "tickets");

describe.each([
  ["Jira Cloud", () => jira(true)],
  ["Jira Data Center", () => jira(false)],
  ["Linear", linear],
])("the checks of %s", (_, start) => {
  test("name the account and count its tickets", async () => {
    const { settings, variable, token } = await start();
    expect(await diagnose(settings, { [variable]: token })).toEqual([
      { subject: "tracker tickets", status: "ok", detail: expect.stringMatching(/^Signed in as .*agent/i) },
      expect.objectContaining({ subject: "SHOP", status: "ok" }),
      { subject: "tracker tickets", status: "ok", detail: "Its search finds 1 ticket for the agent." },
    ]);
  });

  test("name the variable of a wrong or missing token", async () => {
    const { settings, variable } = await start();
    for (const token of ["lin_api_revoked", ""]) {
      expect(await diagnose(settings, { [variable]: token })).toMatchObject([
        { status: "problem", cure: expect.stringContaining(variable) },
      ]);
    }
  });

  test("find a project that is misspelt or leads nowhere, and a webhook with no secret", async () => {
    const { settings, variable, token } = await start();
    const wrong = {
      ...settings,
      projects: { SHOP: "wrok:acme/shop", SHPO: "work:a/b" },
      webhookSecretVariable: "UNSET",
    };
    expect((await diagnose(wrong, { [variable]: token })).filter(({ status }) => status !== "ok")).toMatchObject([
      { status: "warning", detail: expect.stringContaining("no secret") },
      { status: "problem", detail: expect.stringContaining("wrok:acme/shop") },
      { status: "problem", detail: expect.stringContaining("SHPO") },
    ]);
    expect(await diagnose({ ...settings, projects: {} }, { [variable]: token })).toContainEqual(
      expect.objectContaining({ status: "warning", detail: expect.stringContaining("no project") }),
    );
  });

  test("let the service start during an outage", async () => {
    const { fake, settings, variable, token } = await start();
    fake.faults.push(...Array(3).fill({ status: 503 }));
    const services = await connected(settings, { [variable]: token });
    expect(await diagnoseForServing(services, "tickets")).toMatchObject([{ status: "warning" }]);
  });
});

test("a Jira account needs only the rights that its settings call for", async () => {
  const { fake, settings, token } = await jira(true);
  fake.lacks.push("ADD_COMMENTS", "ADMINISTER_PROJECTS", "TRANSITION_ISSUES");
  const lack = async (more: object) => (await diagnose({ ...settings, ...more }, { JIRA_TOKEN: token })).at(-1)?.detail;
  expect(await lack({})).toMatch(/lacks Add Comments, Administer Projects/);
  expect(await lack({ steerers: ["dana"], statuses: { done: "Done" } })).toMatch(
    /lacks Add Comments, Transition Issues\.$/,
  );
});

test("a forge that is to sign commits, and cannot, is a problem", async () => {
  const { project, path } = await forgeStage();
  const forges = { work: { kind: "gitlab", url: project.url, repositories: [path] } };
  const settings = { forges, trackers: {}, delivery: { signing: { format: "forge" } } };
  const checks = await diagnoseConnection(await connected({}, { GITLAB_TOKEN: TOKEN }, settings), "work");
  expect(checks.filter(({ status }) => status === "problem")).toMatchObject([
    { cure: expect.stringContaining("ssh or gpg") },
  ]);
});

test("a wrong address and an unknown repository each get a cure", async () => {
  const { project, path } = await forgeStage();
  const cureWith = async (url: string) => {
    const settings = { forges: { work: { kind: "gitlab", url, repositories: [`${path}-gone`] } }, trackers: {} };
    return (await diagnoseConnection(await connected({}, { GITLAB_TOKEN: TOKEN }, settings), "work")).at(-1)?.cure;
  };
  expect(await cureWith(`${project.url}/api/v4`)).toContain("no /api");
  expect(await cureWith(project.url)).toContain("the repository's name");
});

test("each secret that would stop the service's start is a warning", async () => {
  const settings = {
    trackers: {},
    server: { tokens: { dana: { variable: "DANA_TOKEN", role: "operator" } } },
    service: { notifications: [{ kind: "slack", urlVariable: "CHAT_URL" }] },
  };
  expect(await diagnoseService(await connected({}, {}, settings))).toMatchObject([
    { status: "warning", detail: "`serve` would not start. The API token of dana is not set." },
    { status: "warning", detail: expect.stringContaining("CHAT_URL") },
  ]);
  const variables = { DANA_TOKEN: "a-token-only-for-tests", CHAT_URL: "http://127.0.0.1/chat" };
  expect(await diagnoseService(await connected({}, variables, settings))).toEqual([]);
});
