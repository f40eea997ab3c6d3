import type { TurnQueue } from "../../ports/fleet.js";

/** All that a worker tells a run's workflow. Temporal stores it, so it holds nothing of the run's. */
export type NextStep =
  | { readonly kind: "continue"; readonly queue: TurnQueue }
  /** For the next turn, or else for `ms` and then a look. */
  | { readonly kind: "wait"; readonly ms?: number }
  | { readonly kind: "done" };
