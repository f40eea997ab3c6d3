import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { originOf } from "../../../src/app/repositories/origin.js";
import type { Services } from "../../../src/app/services.js";
import { type ForgeAnswers, saveForge } from "../../../src/app/setup/connect-forge.js";
import { installationSettings, readOperatorFile } from "../../../src/config/settings-files.js";
import { temporaryFolder, writeFiles } from "../../support/folders.js";
import { createRepository } from "../../support/repositories.js";

const ANSWERS = { name: "work", kind: "gitea", url: "https://git.example", tokenVariable: "BOT_TOKEN" } as const;

async function savedInto(before: string | Uint8Array, change: Partial<ForgeAnswers> = {}) {
  const folder = temporaryFolder();
  const settingsFile = join(folder, "config.yml");
  writeFiles(folder, { "config.yml": before });
  await saveForge({ settingsFile } as Services, { ...ANSWERS, ...change });
  const bytes = readFileSync(settingsFile);
  return { text: String(bytes), forges: installationSettings(readOperatorFile(bytes, "config.yml")).forges };
}

test.each([
  ["only comments", "# A note.\n\n# budget:\n#   usd: 20\n"],
  ["a bare document mark", "---\n# A note.\n"],
  ["an empty key", "forges: # A note.\nbudget: { usd: 3 }\n"],
  [
    "another spelling",
    "Forges:\n  work:\n    kind: gitea # A note.\n    URL: https://old.example\n    token_variable: OLD\n",
  ],
  ["UTF-16 and CRLF", Buffer.from("\uFEFF# A note.\r\nbudget:\r\n  usd: 3\r\n", "utf16le")],
])("a forge is saved into a file with %s, and the comment stays", async (_, before) => {
  const { text, forges } = await savedInto(before);
  expect(text).toContain("# A note.");
  expect(forges.work).toMatchObject({ url: ANSWERS.url, tokenVariable: "BOT_TOKEN" });
});

test("what was not asked about stays", async () => {
  const { forges } = await savedInto("forges:\n  work: { kind: gitea, url: 'https://old.example', label: agent }\n");
  expect(forges.work).toMatchObject({ url: ANSWERS.url, label: "agent" });
});

test.each([
  { tokenVariable: "pasted_0123456789abcdef" },
  { webhookSecretVariable: "ABCDEF0123456789ABCDEF0123456789" },
  { url: "https://bot:pasted@git.example" },
])("a pasted secret is neither saved nor repeated: %j", async (change) => {
  const error = await savedInto("", change).catch((thrown) => thrown);
  expect(error.kind).toBe("usage");
  expect(error.message + error.cure).not.toMatch(/pasted|ABCDEF/);
});

test("a checkout is known by its origin without the login, or else by its root", async () => {
  const { folder, git } = createRepository({ "src/a.txt": "a" });
  expect(await originOf(join(folder, "src"))).toBe(folder);
  git("remote", "add", "origin", "https://bot:pasted@git.example/acme/shop.git");
  expect(await originOf(folder)).toBe("https://git.example/acme/shop.git");
  expect(await originOf("git@git.example:acme/shop.git")).toBe("git@git.example:acme/shop.git");
});
