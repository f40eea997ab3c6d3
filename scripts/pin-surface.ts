// Adds what the built product offers today to test/release/pins/. It changes no area in which a promise is broken.
import "../test/support/clear-environment.js";
import { breaksOf } from "../test/release/surface/breaks.js";
import type { Surface } from "../test/release/surface/field.js";
import { readPins, SURFACES, writePins } from "../test/release/surface/pins.js";

const sizeOf = ({ takes = {}, gives = {} }: Surface) => Object.keys(takes).length + Object.keys(gives).length;

for (const [area, surfaceOf] of Object.entries(SURFACES)) {
  const [pinned, today] = [readPins(area), await surfaceOf()];
  const breaks = breaksOf(pinned, today);
  if (breaks.length === 0) {
    writePins(area, today);
    console.log(`${area}: ${sizeOf(today)} pinned, ${sizeOf(today) - sizeOf(pinned)} of them new`);
  } else {
    console.error([`${area}: left as it was, since this would break users:`, ...breaks].join("\n  "));
    process.exitCode = 1;
  }
}
