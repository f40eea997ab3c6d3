import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { CampaignReport } from "../src/domain/campaign.js";
import { pullwright } from "../test/support/command-line.js";
import { startFakeAnthropic } from "../test/support/fake-anthropic.js";
import { makeFolder, removeFolder, writeFiles } from "../test/support/folders.js";
import { createRepository } from "../test/support/repositories.js";
import { call, following, plan } from "../test/support/scripted-fix.js";
import type { Figure } from "./figure.js";

const OLD = "0.7.1";
/** The old release gives undefined for an empty text, and later ones throw. */
const AGENT = [
  plan("delay.js"),
  call("edit_file", { path: "delay.js", old: "ms(text) ?? 0", new: "(text && ms(text)) || 0" }),
  call("finish", { title: "Upgrade ms", summary: "ms now throws on an empty text, so delay no longer passes it one." }),
];

function createPackage(folder: string, text: string, milliseconds: number) {
  const manifest = { name: "shop", scripts: { test: "node --test" }, dependencies: { ms: OLD } };
  writeFiles(folder, { "package.json": `${JSON.stringify(manifest, null, 2)}\n` });
  execFileSync("npm", ["install", "--package-lock-only", "--no-audit", "--no-fund"], { cwd: folder });
  const files = {
    ".gitignore": "node_modules\n",
    "delay.js": 'const ms = require("ms");\nmodule.exports = (text) => ms(text) ?? 0;\n',
    "delay.test.js": `require("node:test")("reads a delay", () => require("node:assert").equal(require("./delay")("${text}"), ${milliseconds}));\n`,
  };
  return createRepository(files, { folder });
}

/** The dependency recipe as it ships, through the command line, with the real npm registry and a scripted model. */
export default async function campaignUpgrade(): Promise<Figure[]> {
  const [home, model] = [makeFolder(), await startFakeAnthropic(following(AGENT))];
  try {
    const users = [createPackage(join(home, "easy"), "1s", 1000), createPackage(join(home, "hard"), "", 0)];
    createRepository({ "README.md": "# No packages\n" }, { folder: join(home, "other") });
    const recipe = readFileSync(new URL("../examples/campaigns/dependency-upgrade.yml", import.meta.url), "utf8");
    writeFiles(home, {
      "config.yml": "policy: { allowedDependencies: [ms] }\nproof: { hunkSeconds: 0 }\n",
      "upgrade.yml": recipe.replace("github:acme/*", "easy\n  - hard\n  - other"),
    });
    const campaign = (...args: string[]) => pullwright(["campaign", ...args], { home, variables: model.variables });
    const dry = await campaign("run", "upgrade.yml", "--dry-run");
    console.error(dry.stdout || dry.stderr);
    const dryRequests = model.requests.length;
    console.error((await campaign("run", "upgrade.yml")).stdout);

    const { counts, repositories }: CampaignReport = (await campaign("show", "upgrade-ms", "--json")).json;
    const locked = users.filter(({ git }) => {
      const { packages } = JSON.parse(git("show", "pullwright/campaign/upgrade-ms:package-lock.json"));
      return packages["node_modules/ms"].version !== OLD;
    });
    const helped = repositories.filter(({ usedAgent }) => usedAgent).length;
    return [
      {
        name: "Manifests in the dry run's diffs",
        value: dry.stdout.split("+++ b/package.json").length - 1,
        unit: "",
        target: { atLeast: 2 },
      },
      { name: "Model requests in the dry run", value: dryRequests, unit: "", target: { atMost: 0 } },
      { name: "Branches with the lockfile upgraded", value: locked.length, unit: "", target: { atLeast: 2 } },
      { name: "Repositories where the agent was called", value: helped, unit: "", target: { atMost: 1 } },
      { name: "Nothing to change", value: counts.unchanged, unit: "", target: { atLeast: 1 } },
    ];
  } finally {
    await model.close();
    removeFolder(home);
  }
}
