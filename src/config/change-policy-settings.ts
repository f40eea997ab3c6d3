import { z } from "zod";
import { commandPolicySettings } from "./command-policy-settings.js";

const list = <Item extends z.ZodType>(item: Item) => z.array(item).max(1000).default([]);
const glob = z.string().trim().min(1).max(500);
const globs = list(glob);
const command = z.string().trim().min(1);
const cap = z.int().positive();

const DEFAULT_LICENCES = "MIT MIT-0 ISC 0BSD BSD-* Apache-2.0 Unlicense CC0-1.0 Zlib PSF-2.0 Python-2.0 BlueOak-1.0.0";

const folderRules = z.strictObject({
  allowedPaths: globs.describe("Globs. When set, only these paths may change."),
  forbiddenPaths: globs.describe("Globs for paths that may not change."),
  sensitivePaths: globs.describe("Globs for paths whose change needs approval, besides authentication and payments."),
  maxFiles: cap.optional().describe("The most files in a change. `budget.files` limits the plan as well."),
  maxLines: cap.optional(),
});

const folderSettings = folderRules.extend({ commands: commandPolicySettings.omit({ allow: true }).optional() });

const generator = z.strictObject({
  paths: z.array(glob).min(1).describe("Globs for the files that it writes."),
  command: command.optional().describe("Run offline, in the repository's root. Without it, the files cannot change."),
  source: z.string().optional().describe("What to edit instead."),
});

const scanner = z.strictObject({
  name: z.string().trim().min(1),
  command: command.describe("Run offline, in the repository's root. Writes SARIF to {report}, or else prints it."),
});

export const changePolicySettings = folderRules.extend({
  maxLines: cap.default(1500).describe("The most lines added and removed, without lockfiles and generated files."),
  folders: z
    .record(z.string(), folderSettings)
    .default({})
    .describe(
      "The five settings above, by folder and relative to it, and `commands` without `allow`. They apply on top of the others.",
    ),
  unprotectedPaths: globs.describe("Globs that lift the default protection. Only the operator's count."),
  generators: list(generator).describe("Generated files, and how to make them again."),
  scanners: list(scanner).describe("Run on base and on the change. A new finding is sent back."),
  allowedDependencies: globs.describe(
    "Packages that may be added or upgraded without approval, such as `@acme/*` or `npm:zod`. A repository can only narrow it.",
  ),
  allowedLicenses: z
    .array(glob)
    .default(DEFAULT_LICENCES.split(" "))
    .describe("SPDX ids. A package under any other licence needs approval, even if it is allowed."),
  allowedModels: z
    .array(glob)
    .optional()
    .describe(
      "Globs for provider/name. When set, no other model is used. The API's callers may choose among the operator's.",
    ),
  approveEveryPlan: z.boolean().default(false).describe("Every plan waits for approval."),
  separateApprover: z.boolean().default(false).describe("Whoever asked for a run cannot approve it."),
});

type Generator = z.infer<typeof generator>;
export type Scanner = z.infer<typeof scanner>;

/** Rules for one folder. The root is the empty path. */
export type Scope = z.infer<typeof folderSettings> & { readonly folder: string };

/** Each list that allows something holds alternatives. Where there are several such lists, all must agree. */
export interface ChangePolicy {
  readonly scopes: readonly Scope[];
  readonly unprotectedPaths: readonly string[];
  readonly generators: readonly Generator[];
  readonly scanners: readonly Scanner[];
  readonly dependencyLists: readonly (readonly string[])[];
  readonly licenceLists: readonly (readonly string[])[];
  readonly modelLists: readonly (readonly string[])[];
  readonly approveEveryPlan: boolean;
  readonly separateApprover: boolean;
}

const tidyFolder = (folder: string): string =>
  folder
    .split(/[\\/]/)
    .filter((name) => !["", ".", "**"].includes(name))
    .join("/");

export function changePolicyOf(settings: z.infer<typeof changePolicySettings>): ChangePolicy {
  const { allowedPaths, forbiddenPaths, sensitivePaths, maxFiles, maxLines } = settings;
  return {
    scopes: [
      { folder: "", allowedPaths, forbiddenPaths, sensitivePaths, maxFiles, maxLines },
      ...Object.entries(settings.folders).map(([folder, rules]) => ({ folder: tidyFolder(folder), ...rules })),
    ],
    unprotectedPaths: settings.unprotectedPaths,
    generators: settings.generators,
    scanners: settings.scanners,
    dependencyLists: [settings.allowedDependencies],
    licenceLists: [settings.allowedLicenses],
    modelLists: settings.allowedModels ? [settings.allowedModels] : [],
    approveEveryPlan: settings.approveEveryPlan,
    separateApprover: settings.separateApprover,
  };
}

/** The repository's rules are added to the operator's and replace none, so they cannot loosen anything. */
export function tightenChangePolicy(granted: ChangePolicy, wanted: ChangePolicy): ChangePolicy {
  return {
    scopes: both(granted.scopes, wanted.scopes),
    unprotectedPaths: granted.unprotectedPaths,
    generators: both(granted.generators, wanted.generators),
    scanners: both(granted.scanners, wanted.scanners),
    dependencyLists: both(granted.dependencyLists, wanted.dependencyLists),
    licenceLists: both(granted.licenceLists, wanted.licenceLists),
    modelLists: both(granted.modelLists, wanted.modelLists),
    approveEveryPlan: granted.approveEveryPlan || wanted.approveEveryPlan,
    separateApprover: granted.separateApprover || wanted.separateApprover,
  };
}

function both<Item>(first: readonly Item[], second: readonly Item[]): Item[] {
  return [...new Map([...first, ...second].map((item) => [JSON.stringify(item), item])).values()];
}
