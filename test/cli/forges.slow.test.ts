import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../src/app/requests/limits.js";
import { pullwright } from "../support/command-line.js";
import { startFakeAnthropic } from "../support/fake-anthropic.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { type Gitea, type GiteaRepository, startGitea } from "../support/gitea.js";
import { createRepository } from "../support/repositories.js";
import { BUGGY_PROJECT, call, following, TICKET } from "../support/scripted-fix.js";
import { giteaDelivery, startServe } from "../support/served.js";

const SECRET = "a-secret-only-for-tests";
let gitea: Gitea;
let shop: GiteaRepository;
let other: GiteaRepository;

beforeAll(async () => {
  gitea = await startGitea();
  shop = await gitea.createRepository(BUGGY_PROJECT, { isPrivate: true });
  other = await gitea.createRepository();
});
afterAll(() => gitea?.stop());

function connectedHome() {
  const home = temporaryFolder();
  const work = { kind: "gitea", url: gitea.url, repositories: [shop.path], webhookSecretVariable: "HOOK_SECRET" };
  writeFiles(home, { "config.yml": JSON.stringify({ forges: { work } }) });
  return { home, variables: { GITEA_TOKEN: gitea.users.bot.token, HOOK_SECRET: SECRET } };
}

test("init saves a forge only once it works, outside any checkout, with the file's comments and no token", async () => {
  const home = temporaryFolder();
  const before = "# Agreed with finance.\nbudget:\n  usd: 7 # a run\n";
  writeFiles(home, { "config.yml": before });
  const flags = ["--forge", "gitea", "--url", gitea.url, "--token-variable", "BOT", "--repositories", shop.path];
  const init = (BOT: string) => pullwright(["init", ...flags, "--json"], { home, variables: { BOT } });
  const saved = () => readFileSync(join(home, "config.yml"), "utf8");

  expect(await init("a-wrong-token")).toMatchObject({ code: 1, json: { forge: { saved: false } } });
  expect(saved()).toBe(before);

  const { code, json } = await init(gitea.users.bot.token);
  expect([code, json.forge.checks[0].detail]).toEqual([0, "Signed in as bot."]);
  const forge = `    kind: gitea\n    url: ${gitea.url}\n    tokenVariable: BOT\n    repositories:\n      - ${shop.path}\n`;
  expect(saved()).toBe(`${before}forges:\n  gitea:\n${forge}`);
});

test("doctor checks the token, the served repositories and a checkout's origin", async () => {
  const { home, variables } = connectedHome();
  const checkout = createRepository({ "README.md": "# Other\n" });
  checkout.git("remote", "add", "origin", other.cloneUrl);

  const { json } = await pullwright(["doctor", "--repo", checkout.folder, "--json"], {
    home,
    variables: { ...variables, HOOK_SECRET: "" },
  });

  const check = (subject: string, status: string, detail: RegExp) =>
    expect.objectContaining({ subject, status, detail: expect.stringMatching(detail) });
  expect(json.checks).toEqual(
    expect.arrayContaining([
      check("forge work", "ok", /Signed in as bot/),
      check("forge work", "warning", /no secret/),
      check(shop.path, "warning", /not protected/),
      check(other.path, "ok", /can push/),
    ]),
  );
});

test("serve takes signed deliveries through any junk, and tickets of served repositories alone", async () => {
  const { home, variables: forge } = connectedHome();
  const model = await startFakeAnthropic(following([call("hand_back", { reason: "Only looking." })]));
  onTestFinished(() => model.close());
  const variables = { ...forge, ...model.variables };
  const refused = await pullwright(["serve", "--port", "0"], {
    home,
    variables: { ...variables, GITEA_TOKEN: "wrong" },
  });
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringMatching(/forge work: .*401/)]);
  const server = await startServe({ home, variables });
  onTestFinished(async () => void (await server.stop()));
  const [ours, theirs] = await Promise.all(
    [shop, other].map((each) => each.openIssue({ title: "A bug", body: TICKET })),
  );

  const run = (...args: string[]) => pullwright(["run", ...args, "--server", server.url, "--json"], { home });
  expect((await run(theirs?.url ?? "", "--repo", shop.url)).json.error.message).toMatch(/not work on this ticket/);
  expect((await run(ours?.url ?? "", "--repo", other.url)).json.error.message).toMatch(/not work on this repository/);
  expect((await run(ours?.url ?? "")).json).toMatchObject({ reason: expect.stringContaining("Only looking.") });

  const deliver = async (delivery: RequestInit, url = server.webhooks.work ?? "") => {
    const response = await fetch(url, delivery);
    const { result, error } = JSON.parse(await response.text());
    return `${response.status} ${result ?? error.kind}`;
  };
  const signed = giteaDelivery(SECRET, shop.path, 1, "Bytes count: é");
  expect([await deliver(signed), await deliver(signed)]).toEqual(["200 stored", "200 duplicate"]);
  expect(await deliver(signed, `${server.url}/webhooks/nobody`)).toBe("404 not_found");
  expect(await deliver({ ...signed, body: "x".repeat(LIMITS.deliveryBytes + 1) })).toBe("413 too_large");
  const answers = new Set<string>();
  for (let sent = 0; sent <= 2 * LIMITS.refusalsPerMinute; sent++) {
    answers.add(await deliver(giteaDelivery("another secret", shop.path, 1)));
  }
  expect([...answers]).toEqual(["401 unauthorized", "429 rate_limited"]);
  expect(await deliver(giteaDelivery(SECRET, shop.path, 1))).toBe("200 stored");
  for (const secret of Object.values(forge)) expect(server.output.stderr).not.toContain(secret);
});
