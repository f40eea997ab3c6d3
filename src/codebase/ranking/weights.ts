/** Written by `npm run bench -- localise TICKETS REPOSITORIES --fit`. */
export const WEIGHTS: Readonly<Record<string, number>> = {
  "mentions.file": 2,
  "mentions.module": 1,
  "frames.inner": 1,
  "definitions.inTitle": 1,
  "definitions.inProse": 1,
  "passages.best": 1,
  "paths.name": 1,
  "words.index": 3,
  "priors.unwanted": -3,
};
