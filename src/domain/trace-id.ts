import { keyOf } from "./digest.js";

/** It follows from the run alone, so every process that works on the run adds to one trace. */
export const traceIdOf = (runId: string): string => keyOf("trace", runId);
