import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { mainFile, pullwright } from "../../support/command-line.js";
import { makeFolder, removeFolder } from "../../support/folders.js";
import { createRepository } from "../../support/repositories.js";
import { FIXED_SOURCE } from "../../support/scripted-fix.js";
import { startUi } from "../../support/served.js";
import { SHELL_PROJECT } from "../../support/shell-project.js";
import { callEach } from "../calls.js";
import type { Fields, Surface } from "./field.js";
import { exampleFields, type JsonSchema, schemaFields } from "./json-fields.js";
import { type OpenApi, routeSurface } from "./routes.js";

const inNewFolder = (observe: (folder: string) => Promise<Surface>) => async (): Promise<Surface> => {
  const folder = makeFolder();
  return observe(folder).finally(() => removeFolder(folder));
};

/** What only the built product shows, by the name of its file of pins. */
export const OBSERVED = {
  routes: inNewFolder(routes),
  mcp: inNewFolder(mcpTools),
  documents: inNewFolder(documents),
};

async function routes(home: string): Promise<Surface> {
  const { url, stop } = await startUi({ home });
  try {
    const { takes, gives } = routeSurface((await (await fetch(`${url}/api/v1/openapi.json`)).json()) as OpenApi);
    const others: Fields = {};
    for (const path of ["/healthz", "/metrics", "/api/v1/runs.csv"]) {
      const answer = await fetch(url + path);
      const text = await answer.text();
      others[`GET ${path}`] = { types: [answer.headers.get("content-type")?.split(";")[0] ?? ""] };
      if (path.endsWith(".csv")) Object.assign(others, columnsOf(`GET ${path}`, text));
    }
    return { takes, gives: { ...gives, ...others } };
  } finally {
    await stop();
  }
}

/** A spreadsheet knows a column by its place. */
const columnsOf = (name: string, csv: string): Fields =>
  Object.fromEntries(
    csv
      .trim()
      .split(",")
      .map((column, index) => [`${name} column:${index + 1}`, { values: [column] }]),
  );

async function mcpTools(folder: string): Promise<Surface> {
  const cwd = createRepository(SHELL_PROJECT, { folder: join(folder, "shop") }).folder;
  const env = { PULLWRIGHT_HOME: join(folder, "home") };
  const client = new Client({ name: "pins", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [mainFile(), "mcp"], env, cwd }));
  const { tools } = await client.listTools().finally(() => client.close());
  const tiers = tools.map(({ name, _meta }) => [`${name} tier`, { values: [_meta?.["pullwright/tier"]] }]);
  return {
    takes: Object.assign({}, ...tools.map(({ name, inputSchema }) => schemaFields(name, inputSchema as JsonSchema))),
    gives: Object.fromEntries(tiers),
  };
}

/** The commands that read no stored run. The state folders hold what the others print. */
const CALLS: Record<string, string> = {
  verify: "verify --base HEAD~1 --head HEAD",
  "verify(no change)": "verify --base HEAD --head HEAD",
  search: "search add",
  "search --symbol": "search add --symbol",
  "search --file": "search src/add.js --file",
  index: "index",
  "policy command": "policy command ls",
  "eval mine": "eval mine --out ../tasks.json",
  init: "init",
  clean: "clean",
  "(wrong call)": "verify",
};

async function documents(folder: string): Promise<Surface> {
  const caller = 'import { add } from "./add.js";\nexport const twice = (n) => add(n, n);\n';
  const { folder: cwd, commit } = createRepository(
    { ...SHELL_PROJECT, "src/twice.js": caller },
    { folder: join(folder, "shop") },
  );
  commit(
    { "src/add.js": FIXED_SOURCE, "test/add.test.js": "grep -q 'a + b' src/add.js\n" },
    "Fix add, which subtracts",
  );
  const launch = { home: join(folder, "home"), cwd };
  const calls = Object.values(CALLS).map((call) => [...call.split(" "), "--json"]);
  const endings = await callEach(calls, launch);
  // With no program to find, it says the same on every machine.
  const doctor = await pullwright(["doctor", "--json"], { ...launch, variables: { PATH: folder } });
  const names = [...Object.keys(CALLS), "doctor"];
  const fields = [...endings, doctor].map(({ code, stdout }, index) => ({
    [`${names[index]} exit`]: { values: [code] },
    ...exampleFields(`${names[index]} json`, JSON.parse(stdout)),
  }));
  return { gives: Object.assign({}, ...fields) };
}
