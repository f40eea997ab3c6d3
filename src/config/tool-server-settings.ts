import { z } from "zod";
import { variableName } from "./variable-name.js";

const toolServer = z
  .strictObject({
    url: z
      .url({ protocol: /^https?$/ })
      .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), "Leave the login out, and give tokenVariable")
      .optional()
      .describe("Of a server that speaks Streamable HTTP."),
    tokenVariable: variableName.optional().describe("Holds the bearer token for `url`."),
    command: z
      .array(z.string())
      .min(1)
      .optional()
      .describe("A program and its arguments, for a server on stdio. It runs outside the sandbox."),
    variables: z.array(variableName).default([]).describe("The secrets that `command` is given."),
    tools: z
      .record(z.string().regex(/^[\w./-]{1,128}$/), z.enum(["read", "write"]))
      .describe("The only tools offered, each `read` or `write`. Every call of a `write` tool waits for approval."),
    timeoutSeconds: z.number().positive().max(3600).default(60).describe("For one call, connecting included."),
  })
  .refine(({ url, command }) => (url === undefined) !== (command === undefined), "Give either url or command")
  .refine(({ url, variables }) => !url || variables.length === 0, "With url, give tokenVariable and not variables")
  .refine(({ url, tokenVariable }) => url || !tokenVariable, "With command, give variables and not tokenVariable");

export const toolServerSettings = z
  .record(z.string().regex(/^[a-z][a-z0-9-]{0,23}$/), toolServer)
  .default({})
  .describe("[MCP servers](mcp.md#tools-for-the-agent) whose tools the agent may call, by a short lower-case name.");

export type ToolServerSettings = z.infer<typeof toolServer>;

export const secretVariablesOf = ({ tokenVariable, variables = [] }: Partial<ToolServerSettings>): string[] =>
  tokenVariable ? [tokenVariable, ...variables] : variables;
