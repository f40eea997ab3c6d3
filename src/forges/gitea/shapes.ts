import { z } from "zod";
import { time } from "../time.js";

export const account = z
  .object({ id: z.number(), login: z.string() })
  .transform(({ id, login }) => ({ id: String(id), name: login }));

/** A deleted account, or a team, may come as null. */
export const someone = account.nullish().transform((found) => found ?? { id: "-1", name: "Ghost" });

/** Go writes an empty list as null. */
export const listOf = <Row extends z.ZodType>(row: Row) =>
  z
    .array(row)
    .nullish()
    .transform((rows) => rows ?? []);

export const label = z.object({ id: z.number(), name: z.string() });

export const comment = z.object({
  id: z.number(),
  user: someone,
  body: z.string(),
  created_at: time,
  updated_at: time,
});

export const timelineEvent = z.object({
  id: z.number(),
  type: z.string(),
  user: someone,
  body: z.string(),
  created_at: time,
  label: label.nullish(),
  assignee: account.nullish(),
  removed_assignee: z.boolean().optional(),
});
