import { z } from "zod";

/** Settings hold no secret, only the name of the variable that does. */
export const variableName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, "Give the name of an environment variable, not its value");
