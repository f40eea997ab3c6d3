/** Where large files are kept, by name. */
export interface Bucket {
  /** Smaller files stay in the database. */
  readonly overBytes: number;
  put(name: string, content: Uint8Array): Promise<void>;
  get(name: string): Promise<Uint8Array | undefined>;
  /** Removing what is not there succeeds. */
  remove(name: string): Promise<void>;
}
