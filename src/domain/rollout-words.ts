import type { Forecast, Proposal, RolloutStanding } from "./rollout.js";

type Arm = RolloutStanding["arms"]["new"];

/** The arms that a mode has, by their labels. */
export function armsOf({ mode, arms }: RolloutStanding): [label: string, arm: Arm][] {
  if (mode === "off") return [];
  if (mode !== "canary") return [["All tickets", arms.new]];
  return [
    ["New settings", arms.new],
    ["Current settings", arms.current],
  ];
}

export const successLabel = ({ mode }: RolloutStanding): string =>
  mode === "shadow" ? "Would have published" : "Merged";

export function forecastsOf({ asItWas, rules, heldOut }: Proposal): [label: string, forecast: Forecast][] {
  return [
    ["As it was", asItWas],
    ...rules.map((each): [string, Forecast] => [`+ ${each.rule}`, each]),
    ...(heldOut ? [["On tickets held out", heldOut] satisfies [string, Forecast]] : []),
  ];
}
