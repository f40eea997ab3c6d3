import { readFile, realpath, rename, stat, writeFile } from "node:fs/promises";
import { type Document, isMap, isScalar, parseDocument } from "yaml";
import { type ForgeSettings, forgeSettings } from "../../config/connection-settings.js";
import { validate } from "../../config/document.js";
import { readOperatorFile } from "../../config/settings-files.js";
import type { Diagnosis } from "../../domain/diagnosis.js";
import { errorCode, PullwrightError } from "../../domain/errors.js";
import { decodeText } from "../../domain/text.js";
import type { Host } from "../../ports/host.js";
import { composeConnections } from "../compose/connections.js";
import type { Services } from "../services.js";
import { diagnoseConnection } from "./diagnose-connections.js";

export const FORGE_KINDS = {
  github: { title: "GitHub", url: "https://github.com", tokenVariable: "GITHUB_TOKEN" },
  gitlab: { title: "GitLab", url: "https://gitlab.com", tokenVariable: "GITLAB_TOKEN" },
  gitea: { title: "Gitea or Forgejo", url: undefined, tokenVariable: "GITEA_TOKEN" },
  azure: { title: "Azure DevOps", url: undefined, tokenVariable: "AZURE_DEVOPS_TOKEN" },
} as const satisfies Record<ForgeSettings["kind"], object>;

/** What `init` writes under `forges.NAME`. What it leaves out stays as the file has it. */
export interface ForgeAnswers {
  readonly name: string;
  readonly kind: ForgeSettings["kind"];
  readonly url: string;
  readonly tokenVariable?: string;
  readonly repositories?: readonly string[];
  readonly webhookSecretVariable?: string;
}

/** Each says what is wrong with an answer, if anything, and never repeats it: it may be a secret, pasted by mistake. */
export const PROBLEM_WITH = {
  name: (text = ""): string | undefined =>
    /^\w[\w.-]{0,63}$/.test(text) ? undefined : "Give a short name of letters, digits and dashes.",
  url(text = ""): string | undefined {
    const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
    if (!url) return "Give an address that starts with https:// or http://.";
    return url.username || url.password || url.search ? "Give the address alone, with no login or query." : undefined;
  },
  variable: (text = ""): string | undefined =>
    /^[A-Z_][A-Z0-9_]{0,63}$/.test(text) && !/[A-Z0-9]{24}/.test(text)
      ? undefined
      : "Give the name of an environment variable, in capitals, and not its value.",
};

/** Tries the connection just as it would be saved. `variables` may hold a token that is only for this test. */
export async function testForge(
  services: Services,
  answers: ForgeAnswers,
  variables: Host["variables"] = {},
): Promise<readonly Diagnosis[]> {
  const operator = readOperatorFile(Buffer.from(await settingsWith(services, answers)), services.settingsFile);
  const host = { ...services.host, variables: { ...services.host.variables, ...variables } };
  return diagnoseConnection(
    { operator, host, connections: composeConnections(operator, host.variables) },
    answers.name,
  );
}

/** Adds the forge to the operator's file, or updates it there. Comments and other settings stay. */
export async function saveForge(services: Services, answers: ForgeAnswers): Promise<void> {
  const text = await settingsWith(services, answers);
  const file = await realpath(services.settingsFile);
  const draft = `${file}.${process.pid}.new`;
  await writeFile(draft, text, { mode: (await stat(file)).mode });
  await rename(draft, file);
}

async function settingsWith({ settingsFile }: Services, answers: ForgeAnswers): Promise<string> {
  const { name, ...fields } = checked(answers);
  const bytes = await readFile(settingsFile).catch((error: unknown) => {
    if (errorCode(error) === "ENOENT") return Buffer.alloc(0);
    throw error;
  });
  const document: Document = parseDocument(decodeText(bytes), { merge: true });
  const forges = spelledIn(document, [], "forges");
  if (!isMap(document.contents)) document.contents = mapInPlaceOf(document, document.contents);
  for (const path of [[forges], [forges, name]]) {
    const node = document.getIn(path, true);
    if (!isMap(node)) document.setIn(path, mapInPlaceOf(document, node));
  }
  for (const [key, value] of Object.entries(fields)) {
    if (value !== undefined) document.setIn([forges, name, spelledIn(document, [forges, name], key)], value);
  }
  return document.toString({ lineWidth: 0 });
}

function checked(answers: ForgeAnswers): ForgeAnswers {
  const { name, ...fields } = answers;
  const variables = [answers.tokenVariable, answers.webhookSecretVariable].filter((given) => given !== undefined);
  const cure = [PROBLEM_WITH.name(name), PROBLEM_WITH.url(answers.url), ...variables.map(PROBLEM_WITH.variable)].find(
    Boolean,
  );
  if (cure) throw new PullwrightError("usage", "The forge cannot be connected with these options.", cure);
  validate(forgeSettings, fields, { name: "The forge", kind: "usage", cure: "See `pullwright init --help`." });
  return { ...answers, url: answers.url.replace(/\/$/, "") };
}

/** A key that was left empty may carry comments. */
function mapInPlaceOf(document: Document, empty: unknown) {
  const map = document.createNode({});
  if (isScalar(empty)) map.commentBefore = [empty.commentBefore, empty.comment].filter(Boolean).join("\n") || undefined;
  return map;
}

/** Settings may be spelled in any case and with dashes, and a second spelling of one would be refused. */
function spelledIn(document: Document, path: readonly string[], key: string): string {
  const map = document.getIn(path, true);
  const written = isMap(map) ? map.items.map((item) => String(item.key)) : [];
  return written.find((word) => word.toLowerCase().replace(/[-_\s]/g, "") === key.toLowerCase()) ?? key;
}
