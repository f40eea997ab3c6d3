import type { IndexProgress } from "./codebase.js";

const BAR_WIDTH = 20;
/** Fewer files are done before anyone could read of it. */
const WORTH_SHOWING = 500;
const PHASES = { words: "Indexing words", symbols: "Parsing symbols" } as const;

/** Shows an index's progress: as a bar on a terminal, and otherwise as a line for each tenth. */
export function indexProgress(show: (text: string) => void, live = false) {
  let shown = "";
  return ({ phase, done, total }: IndexProgress): void => {
    const step = `${phase} ${Math.floor((10 * done) / total)}`;
    if (total < WORTH_SHOWING || (!live && step === shown)) return;
    shown = step;
    const bar = "█".repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, "░");
    const count = `${done.toLocaleString("en")} of ${total.toLocaleString("en")} files`;
    show(live ? `${PHASES[phase]} ${bar} ${count}` : `${PHASES[phase]}: ${count}`);
  };
}
