import type { z } from "zod";
import type { Send } from "../json-request.js";

/** How a request in a batch stands. One that `failed` is not billed. */
export type BatchState =
  | { readonly state: "pending" }
  | { readonly state: "answered"; readonly body: unknown }
  | { readonly state: "failed"; readonly detail: string };

/** The request as it would have been sent by itself. */
export interface PlainRequest {
  /** Such as `/responses`. */
  readonly path: string;
  readonly body: object;
}

/** A provider's batch API, used with one request in each batch: a run's next request depends on this one's answer. */
export interface BatchApi {
  /** Gives the batch's id. */
  submit(send: Send, key: string, request: PlainRequest): Promise<string>;
  read(send: Send, key: string, id: string): Promise<BatchState>;
  /** Looks for a batch that may have been made during `window`. It is `undecided` while that cannot yet be told. */
  find(send: Send, key: string, window: TimeWindow): Promise<{ readonly id: string } | "undecided" | undefined>;
}

export interface TimeWindow {
  readonly from: number;
  readonly to: number;
}

export async function readJsonLines<Line>(response: Response, line: z.ZodType<Line>): Promise<Line[]> {
  return (await response.text()).split("\n").flatMap((text) => (text.trim() ? [line.parse(JSON.parse(text))] : []));
}

interface Page<Batch> {
  readonly data: readonly Batch[];
  readonly has_more: boolean;
}

/** Both providers list the newest first, a page at a time. */
export async function batchesWithin<Batch extends { readonly id: string; readonly created_at: number }>(
  { from, to }: TimeWindow,
  pageAfter: (id: string | undefined) => Promise<Page<Batch>>,
): Promise<Batch[]> {
  const found: Batch[] = [];
  for (let after: string | undefined; ; ) {
    const { data, has_more } = await pageAfter(after);
    found.push(...data.filter(({ created_at }) => from <= created_at && created_at <= to));
    const last = data.at(-1);
    if (!has_more || !last || last.created_at < from) return found;
    after = last.id;
  }
}
