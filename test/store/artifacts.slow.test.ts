import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { checkAudit } from "../../src/app/audit/check.js";
import { applyRetention } from "../../src/app/audit/retention.js";
import { composeServices } from "../../src/app/compose/compose.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { DAY, stopped } from "../support/history.js";
import { newRun } from "../support/runs.js";
import { startSeaweed } from "../support/seaweed.js";
import { saved } from "./contract/content.js";
import { live, racing } from "./contract/scene.js";

let s3: Awaited<ReturnType<typeof startSeaweed>>;
beforeAll(async () => {
  s3 = await startSeaweed();
});
afterAll(() => s3.stop());

async function installation(variables: Record<string, string>, home = temporaryFolder()) {
  writeFiles(home, { "config.yml": "audit:\n  retentionDays: 1\nfleet:\n  artifacts:\n    overKb: 1\n" });
  const services = await composeServices({ variables: { PULLWRIGHT_HOME: home, ...s3.variables, ...variables } });
  onTestFinished(() => services.close());
  return services;
}
const inFolder = (folder: string) => ({ PULLWRIGHT_ARTIFACTS_URL: `${s3.url}/${folder}` });

test("large files go to the bucket, and leave it when retention has removed the last run that needs them", async () => {
  const services = await installation(inFolder("kept"));
  const { store } = services;
  const [large, needed] = [randomBytes(200_000), randomBytes(1025)];
  const [digest = ""] = await racing([store], 3, ({ blobs }) => blobs.put(large));
  await live(store, newRun("ended"), [
    saved(digest),
    saved(await store.blobs.put(randomBytes(1024))),
    stopped("abandoned"),
  ]);
  await live(store, newRun("open"), [saved(await store.blobs.put(needed))]);
  expect(large.equals(await store.blobs.get(digest))).toBe(true);
  expect(new Set((await s3.names("kept")).map((name) => name.split(".")[0])).size).toBe(2);

  expect(await applyRetention(services, Date.now() + 2 * DAY)).toBe(1);
  expect(await s3.names("kept")).toHaveLength(1);
  expect(await checkAudit(store)).toMatchObject({ intact: true });
});

test("a changed or lost object is noticed, and mended when the same content is stored again", async () => {
  const { store, home } = await installation(inFolder("mended"));
  const content = randomBytes(2000);
  const digest = await store.blobs.put(content);
  const object = `${s3.url}/${(await s3.names("mended"))[0]}`;
  for (const damage of [{ method: "PUT", body: "other" }, { method: "DELETE" }]) {
    await s3.client.fetch(object, damage);
    await expect(store.blobs.get(digest)).rejects.toMatchObject({
      kind: "store",
      message: expect.stringContaining("bucket"),
    });
    await store.blobs.put(content);
    expect(content.equals(await store.blobs.get(digest))).toBe(true);
  }
  expect(await s3.names("mended")).toHaveLength(1);
  await expect((await installation({}, home)).store.blobs.get(digest)).rejects.toThrow(/none is set/);
});

test("doctor's probe leaves nothing behind, and names a wrong or missing key", async () => {
  const probe = async (variables = {}) =>
    (await installation({ ...inFolder("probed"), ...variables })).diagnoseBucket();
  expect(await probe()).toMatchObject([{ status: "ok" }]);
  expect(await s3.names("probed")).toEqual([]);
  await expect(probe({ PULLWRIGHT_ARTIFACTS_SECRET_KEY: "wrong" })).rejects.toThrow(/403 SignatureDoesNotMatch/);
  await expect(probe({ PULLWRIGHT_ARTIFACTS_ACCESS_KEY: "" })).rejects.toThrow(/ARTIFACTS_ACCESS_KEY is empty/);
});

test("a busy bucket is asked again, and one that stays so is a passing failure", async () => {
  let refusals = 1;
  const busy = createServer((_, response) => response.writeHead(refusals-- > 0 ? 503 : 200).end()).listen(
    0,
    "127.0.0.1",
  );
  await once(busy, "listening");
  onTestFinished(() => void busy.close());
  const { store } = await installation({
    PULLWRIGHT_ARTIFACTS_URL: `http://127.0.0.1:${(busy.address() as AddressInfo).port}/b`,
  });
  await store.blobs.put(randomBytes(2000));
  refusals = 9;
  await expect(store.blobs.put(randomBytes(2000))).rejects.toMatchObject({ kind: "store_unavailable" });
});
