import { join } from "node:path";
import { expect, test } from "vitest";
import { composeIdentity } from "../../src/app/compose/identity.js";
import { oidcSettings } from "../../src/config/oidc-settings.js";
import { mayApprove } from "../../src/fix/approvals.js";
import { personOf } from "../../src/server/sign-in/person.js";
import { openSqliteStore } from "../../src/store/sqlite.js";
import { temporaryFolder } from "../support/folders.js";

const SETTINGS = { issuer: "https://id.example", clientId: "a", url: "https://agent.example/", groups: {} };

test.each([
  ["groups", { groups: ["a", 1, "b"] }, ["a", "b"]],
  ["groups", { groups: "a" }, ["a"]],
  ["groups", {}, []],
  ["realm_access.roles", { realm_access: { roles: ["a"] } }, ["a"]],
  ["https://id.example/groups", { "https://id.example/groups": ["a"] }, ["a"]],
])("the claim %s in %j gives %j", (groupsClaim, claims, groups) => {
  expect(personOf({ sub: "1", ...claims }, { groupsClaim })).toEqual({ name: "1", groups });
});

test("a new display name does not make someone another approver", () => {
  const named = (name: string, login: string) =>
    personOf({ name, preferred_username: login }, { groupsClaim: "" }).name;
  const request = (notBy: string) => ({ type: "approval_requested", subject: "", reason: "", notBy }) as const;
  expect(mayApprove(request(named("Dana", "dana")), named("Ben <ben>", "dana"))).toBe(false);
  expect(mayApprove(request("Dana"), named("Dana Lee", "dana"))).toBe(false);
  expect(mayApprove(request(named("Dana", "dana")), named("Dana", "dana2"))).toBe(true);
});

test.each([
  { issuer: "http://id.example" },
  { url: "http://localhost.example" },
  { url: "https://agent.example/below" },
])("%j is refused", (change) => {
  expect(oidcSettings.safeParse(SETTINGS).success).toBe(true);
  expect(oidcSettings.safeParse({ ...SETTINGS, ...change }).success).toBe(false);
});

test("a client's secret that is not set stops the start", () => {
  const settings = oidcSettings.parse({ ...SETTINGS, clientSecretVariable: "OIDC_SECRET" });
  expect(() => composeIdentity(settings, {})).toThrow(/OIDC_SECRET, is not set/);
});

test("a session is gone once it has expired", async () => {
  const store = await openSqliteStore(join(temporaryFolder(), "store.db"));
  const person = { name: "dana", groups: [] };
  await store.sessions.open("live", person, Date.now() + 3_600_000);
  await store.sessions.open("over", person, Date.now() - 1);
  expect([await store.sessions.get("live"), await store.sessions.get("over")]).toEqual([person, undefined]);
  await store.close();
});
