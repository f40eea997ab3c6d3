import { z } from "zod";
import { time } from "../time.js";

export const account = z
  .object({ id: z.number(), username: z.string() })
  .transform(({ id, username }) => ({ id: String(id), name: username }));

/** An empty description is null. */
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");

export const note = z.object({
  id: z.number(),
  type: z.string().nullish(),
  body: z.string(),
  author: account,
  created_at: time,
  updated_at: time,
  system: z.boolean(),
  internal: z.boolean().optional(),
  resolved: z.boolean().optional(),
  resolved_by: account.nullish(),
  position: z
    .object({ new_path: z.string().nullish(), old_path: z.string().nullish(), new_line: z.number().nullish() })
    .nullish(),
});
export type Note = z.output<typeof note>;
