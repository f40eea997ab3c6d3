export interface LocalModelOffer {
  /** As `--model` takes it. */
  readonly id: string;
  readonly bytes: number;
  readonly licence: string;
  readonly downloaded: boolean;
}

export interface Download {
  readonly signal: AbortSignal;
  onProgress(doneBytes: number, totalBytes: number): void;
}

/** Open models that run on this machine. */
export interface LocalModels {
  /** One that was downloaded earlier, else the best that the memory holds. Throws `config` if none can run here. */
  offer(): Promise<LocalModelOffer>;
  /** Makes sure that the file of `id` is here. It does nothing for another provider's model. */
  download(id: string, download: Download): Promise<void>;
}
