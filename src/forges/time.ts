import { z } from "zod";

/** ISO 8601 with any offset, as milliseconds since the epoch. */
export const time = z.iso.datetime({ offset: true }).transform(Date.parse);
