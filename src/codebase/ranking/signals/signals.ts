import { definitions } from "./definitions.js";
import { churn, commits, tests } from "./history.js";
import { frames, mentions } from "./mentions.js";
import { neighbours } from "./neighbours.js";
import { passages } from "./passages.js";
import { paths } from "./paths.js";
import { priors } from "./priors.js";
import { quotes } from "./quotes.js";
import type { Signal } from "./signal.js";
import { words } from "./words.js";

/** The file came high in several lists of leads. */
const agreement: Signal = ({ candidates }) => ({
  features: { rank: candidates.map((_, rank) => 1 - Math.log(1 + rank) / Math.log(40)) },
});

/** In the order in which their reasons are given. After any change to one, fit the weights again. */
export const SIGNALS: Readonly<Record<string, Signal>> = {
  mentions,
  frames,
  definitions,
  quotes,
  passages,
  paths,
  tests,
  commits,
  words,
  neighbours,
  churn,
  agreement,
  priors,
};
