import { type Formats, type Table, valueText } from "./evaluation-tables.js";
import { estimateText } from "./evaluation-words.js";
import type { Forecast, Proposal, RolloutStanding } from "./rollout.js";

export function modeText({ mode, percent, withdrawal }: RolloutStanding): string {
  if (mode !== "canary") return { off: "Off", shadow: "Shadow", live: "Live" }[mode];
  return withdrawal ? "Canary, withdrawn" : `Canary, ${percent}% of tickets`;
}

export function armsTable({ mode, arms }: RolloutStanding, formats: Formats): Table {
  const row = (label: string, { succeeded, pending, usdPerTicket }: typeof arms.new): string[] => [
    label,
    String(succeeded?.sample ?? 0),
    estimateText(succeeded),
    valueText(usdPerTicket, "usd", formats),
    String(pending),
  ];
  return {
    head: ["Tickets", "Ended", mode === "shadow" ? "Would have published" : "Merged", "Mean cost", "Open"],
    rows:
      mode === "canary"
        ? [row("New settings", arms.new), row("Current settings", arms.current)]
        : [row("All", arms.new)],
  };
}

export const shadowTable = (shadow: NonNullable<RolloutStanding["shadow"]>, formats: Formats): Table => ({
  rows: [
    ["Compared with the person's fix", String(shadow.compared)],
    [`Passes its tests, of ${shadow.passesTheirTests?.sample ?? 0}`, estimateText(shadow.passesTheirTests)],
    ["File recall", valueText(shadow.fileRecall, "share", formats)],
    ["Irrelevant files", valueText(shadow.irrelevantFiles, "count", formats)],
    ["Similarity", valueText(shadow.similarity, "share", formats)],
    ["Changed lines", valueText(shadow.changedLines, "count", formats)],
    ["The person's changed lines", valueText(shadow.personLines, "count", formats)],
  ],
});

export function trialText({ mode }: RolloutStanding, { isNew, result }: RolloutStanding["latest"][number]): string {
  const arm = mode === "canary" ? [isNew ? "New settings." : "Current settings."] : [];
  if (!result) return [...arm, mode === "shadow" ? "Awaits the person's fix." : "Open."].join(" ");
  const passes = result.person?.passesTheirTests;
  const tests = passes === undefined ? [] : [`It ${passes ? "passes" : "fails"} the person's tests.`];
  const unfound = mode === "shadow" && !result.person ? ["No fix by a person was found."] : [];
  return [...arm, ...tests, ...unfound, result.reason].join(" ");
}

export function forecastsTable({ asItWas, rules, heldOut }: Proposal, formats: Formats): Table {
  const row = (label: string, { admitted, merged, mergeRate, spentUsd, usdPerMerge }: Forecast): string[] => [
    label,
    String(admitted),
    String(Number(merged.toFixed(1))),
    estimateText(mergeRate),
    ...[spentUsd, usdPerMerge].map((usd) => valueText(usd, "usd", formats)),
  ];
  return {
    head: ["Rules", "Admitted", "Merged", "Merge rate", "Spent", "Per merge"],
    rows: [
      row("As it was", asItWas),
      ...rules.map((each) => row(`+ ${each.rule}`, each)),
      ...(heldOut ? [row("On tickets held out", heldOut)] : []),
    ],
  };
}

export function basisText({ evaluations, tasks, liveTickets }: Proposal): string {
  const from = evaluations.length > 0 ? ` (${evaluations.join(", ")})` : "";
  return `Evaluated tasks: ${tasks}${from}. Live tickets: ${liveTickets}. A task counts as merged when it passes.`;
}
