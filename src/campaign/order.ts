import type { CampaignFile } from "../config/campaign-file.js";
import { keyOf } from "../domain/digest.js";
import type { Campaign, RunOrder, Target } from "../ports/campaigns.js";

/** Leaves out which repositories it reaches, how fast and at what price. */
export function workKeyOf(file: CampaignFile): string {
  const { title, base, check, codemod, flakyTests, instructions, allowedPaths, forbiddenPaths } = file;
  return keyOf(title, base, check, codemod, flakyTests, instructions, allowedPaths, forbiddenPaths).slice(0, 16);
}

/** The most that one repository's run may cost. */
export function allowanceOf({ file, budgetUsd }: Pick<Campaign, "file" | "budgetUsd">): number {
  return Math.min(file.budget.usdPerRepository, budgetUsd);
}

export const mayCallAgent = ({ file, dryRun }: Pick<Campaign, "file" | "dryRun">): boolean =>
  file.instructions !== undefined && !dryRun;

/** The ordinary fix that carries the campaign out in one repository. */
export function orderOf(campaign: Campaign, { repo, forge }: Target): RunOrder {
  const { file, requestedBy, served, dryRun } = campaign;
  const { name, title, instructions, allowedPaths, forbiddenPaths, base, model, batch, check, codemod } = file;
  return {
    ticket: {
      source: "user_request",
      title,
      body: instructions ?? title,
      reference: `campaign ${name}`,
      acceptanceCriteria: [],
      allowedPaths,
      forbiddenPaths,
    },
    request: {
      repo,
      forge,
      base,
      model,
      batch,
      requestedBy,
      served,
      budgetUsd: allowanceOf(campaign),
      dryRun: dryRun && "campaign",
      campaign: {
        name,
        workKey: workKeyOf(file),
        check,
        codemod: typeof codemod === "string" ? { command: codemod, registries: false } : codemod,
        reruns: file.flakyTests?.runs,
        mayCallAgent: instructions !== undefined,
        recurs: file.schedule !== undefined,
      },
    },
  };
}
