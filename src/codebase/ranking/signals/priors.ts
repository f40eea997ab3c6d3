import { generatedHeader } from "../../file-origin.js";
import { kindOf } from "../file-kind.js";
import type { Signal } from "./signal.js";

const BRANCH = /\n[ \t]{0,40}(?:\} else )?if\b/g;

/** What kind of file it is, and how large. A file that the title names is never held to be of the wrong kind. */
export const priors: Signal = ({ query, leads, candidates }) => {
  const asked = new Set(leads.located.flatMap(({ path, place }) => (place.inTitle ? path : [])));
  const kinds = candidates.map(({ path, text }) =>
    generatedHeader(Buffer.from(text.slice(0, 2000))) ? "aside" : kindOf(path),
  );
  const unwanted = candidates.map(({ path, headings }, index) => {
    const isNamed = asked.has(path) || headings.some(({ name }) => name === query.title);
    return Number(!isNamed && !leads.wanted.has(kinds[index] ?? "source"));
  });
  // Faults live where there are decisions: not in declarations and tables. Prose has none, and is not the worse for it.
  const logic = candidates.map(({ text }, index) => {
    if (kinds[index] !== "source") return unwanted[index] ? 0 : 1;
    const start = text.slice(0, 60_000);
    return Math.min(1, (1000 * (start.match(BRANCH)?.length ?? 0)) / (start.length + 500));
  });
  // Every other signal favours a large file, which this one corrects.
  const size = candidates.map(({ text }) => Math.log(1 + text.length / 500) / 6);
  return { features: { unwanted, logic, size } };
};
