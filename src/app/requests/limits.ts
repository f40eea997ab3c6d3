const KB = 1024;
const MB = 1024 * KB;

/** docs/api.md states each of these. */
export const LIMITS = {
  requestBytes: MB,
  deliveryBytes: 5 * MB,
  revisionCharacters: 64 * KB,
  /** A body's first bytes are always taken, so that large ones cannot crowd out ordinary ones. */
  unsharedBytes: 256 * KB,
  /** What all bodies on their way in may hold together, beyond those first bytes. */
  sharedBytes: 128 * MB,
  /** For a request to arrive whole. */
  arrivalMs: 30_000,
  /** From one address, before they are answered with 429 and no longer logged. */
  refusalsPerMinute: 60,
  streamsPerCaller: 100,
  runsPerPage: 100,
} as const;
