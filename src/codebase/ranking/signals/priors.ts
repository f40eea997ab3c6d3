import { generatedHeader } from "../../file-origin.js";
import { kindOf } from "../file-kind.js";
import type { Signal } from "./signal.js";

/** What kind of file it is, and how large. A file that the title names is never held to be of the wrong kind. */
export const priors: Signal = ({ query, leads, candidates }) => {
  const asked = new Set(leads.located.flatMap(({ path, place }) => (place.inTitle ? path : [])));
  const isUnwanted = candidates.map(({ path, text, headings }) => {
    if (asked.has(path) || headings.some(({ name }) => name === query.title)) return false;
    return !leads.wanted.has(generatedHeader(Buffer.from(text.slice(0, 2000))) ? "aside" : kindOf(path));
  });
  return {
    features: {
      unwanted: isUnwanted.map(Number),
      size: candidates.map(({ text }) => Math.log(1 + text.length / 500) / 6),
    },
  };
};
