import type { FigureName, Overview } from "../../src/domain/overview.js";
import { compact, count, day, dollars, duration, percent } from "../core/format.js";
import type { PlotData } from "../plots/plot.js";
import type { Mark } from "../ui/parts.js";

type Unit = Pick<PlotData, "format" | "tick">;

export interface Figure extends Unit {
  readonly title: string;
  readonly meaning: string;
  /** What its sample counts. */
  readonly of: string;
  /** Why it may be unknown. */
  readonly needs: string;
  readonly better: "higher" | "lower";
}

const PERCENT: Unit = { format: percent, tick: (value) => `${count(value, 2)}%` };
export const DOLLARS: Unit = {
  format: dollars,
  tick: (usd) => `$${Number.isInteger(usd) ? compact(usd) : count(usd, 4).replace(/\.\d$/, "$&0")}`,
};
const MINUTES: Unit = { format: (value) => duration(value * 60_000), tick: (value) => `${count(value, 2)} min` };
const HOURS: Unit = { format: (value) => duration(value * 3_600_000), tick: (value) => `${count(value, 2)} h` };
const TIMES: Unit = { format: (value) => count(value, 2) };

const FINISHED = { of: "ticket", needs: "No ticket has finished." };
const DECIDED = { of: "ticket", needs: "No ticket on a forge has been decided." };
const MERGES = { of: "merge", needs: "Nothing has been merged." };
const ENDED = { of: "pull request", needs: "No pull request has ended." };
const REVIEWS = { of: "review", needs: "No review has finished." };

const figure = (
  title: string,
  unit: Unit,
  better: Figure["better"],
  basis: typeof FINISHED,
  meaning: string,
): Figure => ({
  title,
  ...unit,
  better,
  ...basis,
  meaning,
});

// biome-ignore format: One line a figure reads as a table.
export const FIGURES: Readonly<Record<FigureName, Figure>> = {
  cleanMergePercent: figure("Merged, at most one revision", PERCENT, "higher", DECIDED, "Of the tickets on a forge that were merged, closed, handed back or cancelled, those that merged after at most one request for changes."),
  mergePercent: figure("Merge rate", PERCENT, "higher", DECIDED, "Of the tickets on a forge that were merged, closed, handed back or cancelled, those that merged."),
  revertPercent: figure("Revert rate", PERCENT, "lower", MERGES, "Merges that were reverted within 30 days."),
  provenPercent: figure("Published with proof", PERCENT, "higher", FINISHED, "Finished tickets whose published change takes a test from failing to passing, and breaks nothing."),
  usdPerTicket: figure("Cost per attempted ticket", DOLLARS, "lower", FINISHED, "The mean model cost of a finished ticket, over all its runs."),
  usdPerMerge: figure("Cost per merged ticket", DOLLARS, "lower", MERGES, "The model cost of all decided tickets, merged or not, for each merge."),
  cacheHitPercent: figure("Cache hit rate", PERCENT, "higher", { of: "ticket", needs: "No model has been asked." }, "Input tokens that the provider read from its prompt cache."),
  ticketMinutes: figure("Duration, p95", MINUTES, "lower", FINISHED, "The working time within which 95% of tickets finished. Waiting for people is left out."),
  hoursInReview: figure("Time in review, median", HOURS, "lower", ENDED, "From a pull request being ready until it was merged or closed."),
  hoursToMerge: figure("Ticket to merge, median", HOURS, "lower", MERGES, "From the moment the agent was given a ticket until its merge."),
  revisionRounds: figure("Revision rounds", TIMES, "lower", ENDED, "How often people asked for changes to a pull request, on average."),
  retryDepth: figure("Retry depth", TIMES, "lower", FINISHED, "How often a ticket's work was sent back by the proof, policy or CI, retried, or started again, on average."),
  handBackPercent: figure("Hand-back rate", PERCENT, "lower", FINISHED, "Finished tickets that were ever handed back to a person, or were left blocked."),
  sandboxFailurePercent: figure("Sandbox failures", PERCENT, "lower", FINISHED, "Finished tickets that a failure of the sandbox or the workspace stopped at least once."),
  usefulCommentPercent: figure("Useful comments", PERCENT, "higher", { of: "comment", needs: "No comment has been rated." }, "Of the review comments that people acted on or passed over, those that were addressed or liked."),
  usdPerReview: figure("Cost per review", DOLLARS, "lower", REVIEWS, "The mean model cost of a review that was not skipped."),
  reviewMinutes: figure("Review time, p95", MINUTES, "lower", REVIEWS, "The working time within which 95% of reviews finished."),
};

/** Undefined while the figure is unknown. */
export function meets(name: FigureName, value: number | null, { targets }: Overview): boolean | undefined {
  if (value === null) return undefined;
  return FIGURES[name].better === "higher" ? value >= targets[name] : value <= targets[name];
}

export function markFor(name: FigureName, overview: Overview): Mark | undefined {
  const met = meets(name, overview.total.figures[name].value, overview);
  if (met === undefined) return undefined;
  return met ? ["good", "check", "On target"] : ["bad", "alert", "Off target"];
}

export const valueText = (name: FigureName, value: number | null): string =>
  value === null ? "Unknown" : FIGURES[name].format(value);

export function targetText(name: FigureName, { targets }: Overview): string {
  const { better, format } = FIGURES[name];
  const sign = better === "higher" ? "≥ " : "≤ ";
  return `Target ${targets[name] === 0 ? "" : sign}${format(targets[name])}`;
}

export const overTime = ({ intervals, intervalDays }: Overview): Pick<PlotData, "axis" | "labels"> => ({
  axis: intervalDays === 1 ? "Day" : "Week from",
  labels: intervals.map(({ from }) => day(from)),
});

export function plotOf(name: FigureName, overview: Overview, { large = false } = {}): PlotData {
  const { title, format, tick } = FIGURES[name];
  const values = overview.intervals.map(({ figures }) => figures[name].value);
  const ceiling = { label: "Ceiling for a run", value: overview.budgetUsd, always: true };
  return {
    ...overTime(overview),
    title,
    format,
    tick,
    shape: "line",
    series: [{ name: title, ink: "main", values }],
    guides: [
      { label: "Target", value: overview.targets[name], always: true },
      ...(large && hasCeiling(name) ? [ceiling] : []),
    ],
  };
}

export const hasCeiling = (name: FigureName): boolean => name === "usdPerTicket" || name === "usdPerMerge";
