import type { ChangePolicy } from "../../config/change-policy-settings.js";
import type { ChangedFile } from "../../policy/changes/change.js";
import { isMigration } from "../../policy/changes/migrations.js";
import { isTestOrDocs, sensitiveConcerns } from "../../policy/changes/sensitive.js";
import { createProtection } from "../../policy/protected-paths.js";

const DATA = /\.(json|ya?ml|toml|xml|csv|tsv|txt|snap|svg|po|html?)$/i;

/** The riskiest first: by what a file is, then by how much of it changes. An edit can break callers; a new file cannot. */
export function byRisk(files: readonly ChangedFile[], policy: ChangePolicy): ChangedFile[] {
  const paths = files.map(({ path }) => path);
  const sensitive = new Set(sensitiveConcerns(paths, policy).map(({ path }) => path));
  const protectionOf = createProtection();
  const weightOf = (path: string): number => {
    if (sensitive.has(path) || isMigration(path)) return 30;
    if (isTestOrDocs(path)) return 0;
    return DATA.test(path) && !protectionOf(path) ? 10 : 20;
  };
  const riskOf = ({ path, status, addedLines, removedLines }: ChangedFile): number =>
    weightOf(path) + Math.min(7, Math.log2(1 + addedLines + removedLines)) + (status === "added" ? 0 : 2);
  return files
    .map((file) => ({ file, risk: riskOf(file) }))
    .sort((first, second) => second.risk - first.risk)
    .map(({ file }) => file);
}
