import { tightenAdmission } from "./admission-settings.js";
import { tightenPolicy } from "./policy-settings.js";
import type { Settings } from "./settings.js";

export interface SettingsViews {
  /** The operator's settings, with the repository's where the operator is silent. */
  readonly filled: Settings;
  /** The operator's settings and the defaults alone. */
  readonly granted: Settings;
  /** The repository's settings, with the operator's where the repository is silent. */
  readonly wanted: Settings;
}

/** For every limit, the stricter of what the operator granted and what the repository wants. */
export function tighten({ filled, granted, wanted }: SettingsViews): Settings {
  return {
    ...filled,
    admission: tightenAdmission(granted.admission, wanted.admission),
    budget: lowerOfEach(granted.budget, wanted.budget),
    follow: lowerOfEach(granted.follow, wanted.follow),
    // A repository must not choose which of the host's keys signs.
    delivery: { ...filled.delivery, signing: granted.delivery.signing },
    review: {
      ...filled.review,
      usd: Math.min(granted.review.usd, wanted.review.usd),
      pullRequestUsd: Math.min(granted.review.pullRequestUsd, wanted.review.pullRequestUsd),
      replies: Math.min(granted.review.replies, wanted.review.replies),
      automatic: granted.review.automatic && wanted.review.automatic,
      runUntrusted: granted.review.runUntrusted && wanted.review.runUntrusted,
      proposeRules: granted.review.proposeRules && wanted.review.proposeRules,
      block: [...new Set([...granted.review.block, ...wanted.review.block])],
    },
    policy: tightenPolicy(granted.policy, wanted.policy),
    proof: { ...filled.proof, requireProven: granted.proof.requireProven || wanted.proof.requireProven },
  };
}

function lowerOfEach<Limits extends Record<string, number>>(first: Limits, second: Limits): Limits {
  const lower = Object.entries(first).map(([name, limit]) => [name, Math.min(limit, second[name] ?? limit)]);
  return Object.fromEntries(lower) as Limits;
}
