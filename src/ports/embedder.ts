/** Turns texts into vectors, which point the same way where the texts mean the same. */
export interface Embedder {
  /** `provider/name`. */
  readonly id: string;
  /** In the order of `texts`. */
  embed(texts: readonly string[], signal: AbortSignal): Promise<readonly Float32Array[]>;
}
