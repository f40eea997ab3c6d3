import { propose } from "../../app/rollout/proposal.js";
import { rolloutStandings } from "../../app/rollout/status.js";
import type { RolloutStanding } from "../../domain/rollout.js";
import { armsTable, basisText, forecastsTable, modeText, shadowTable, trialText } from "../../domain/rollout-tables.js";
import { oneLine } from "../../domain/text.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { indent, print, printable, printJson, type Style, styleFor } from "../terminal.js";
import { FORMATS, tableView } from "../views/table.js";

export function status(options: GlobalOptions): Promise<void> {
  return invoke(options, async ({ services }) => {
    const rollouts = await rolloutStandings(services);
    if (options.json) return printJson({ rollouts });
    const views = rollouts.map((standing) => standingView(standing, styleFor(process.stdout)));
    print(
      views.join("\n\n") || "The settings have no rollout, so every served repository is live. See docs/rollout.md.",
    );
  });
}

function standingView(standing: RolloutStanding, style: Style): string {
  const { name, mode, repositories, projects, evidence, decisiveEvidence, withdrawal, shadow, latest } = standing;
  const heading = `${style.bold(printable(name))}  ${modeText(standing)}  ${style.dim(printable([...repositories, ...projects].join(", ")))}`;
  const watch = withdrawal
    ? style.red(`Withdrawn on ${new Date(withdrawal.at).toISOString().slice(0, 10)}. ${withdrawal.reason}`)
    : `Evidence that it does worse: ${(evidence.at(-1) ?? 1).toFixed(1)}. It is withdrawn at ${decisiveEvidence}.`;
  const rows = latest.map((trial) => [trial.runId, trial.title, oneLine(trialText(standing, trial), 90)]);
  const parts = [
    mode === "canary" && watch,
    mode !== "off" && tableView(armsTable(standing, FORMATS), style),
    shadow && tableView(shadowTable(shadow, FORMATS), style),
    rows.length > 0 && tableView({ head: ["Run", "Ticket", "Result"], rows }, style),
  ];
  return [heading, indent(parts.filter(Boolean).join("\n\n"))].filter(Boolean).join("\n");
}

export function proposeSettings(evaluations: string[], options: GlobalOptions & { readonly repo?: string }) {
  return invoke(options, async ({ services }) => {
    const proposal = await propose(services, { evaluations, repo: options.repo });
    if (options.json) return printJson(proposal);
    const { reason, settings } = proposal;
    const forecasts = tableView(forecastsTable(proposal, FORMATS), styleFor(process.stdout));
    const paste = settings ? [`# Merge into ${services.settingsFile}\n${printable(settings).trimEnd()}`] : [];
    print([basisText(proposal), forecasts, reason, ...paste].join("\n\n"));
  });
}
