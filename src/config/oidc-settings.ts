import { z } from "zod";
import { variableName } from "./variable-name.js";

export const ROLES = ["viewer", "operator"] as const;
export const role = z.enum(ROLES).default("viewer").describe("A viewer reads. An operator also starts and steers.");

const secureAddress = z
  .string()
  .regex(
    /^(?:https:\/\/[^\s/]|http:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:\/|$))/i,
    "Give an https address, or an http one on this machine",
  )
  .refine((address) => URL.canParse(address), "Give a whole address");

const group = z.strictObject({
  role,
  repositories: z
    .array(z.string().min(1))
    .min(1)
    .describe('Globs that match the end of a path or URL, such as acme/*. "*" is every repository.'),
});

export const oidcSettings = z.strictObject({
  issuer: secureAddress.describe("The provider's issuer, from which the rest is discovered."),
  clientId: z.string().min(1).describe("As registered with the provider."),
  clientSecretVariable: variableName.optional().describe("Holds the client's secret. A public client has none."),
  url: secureAddress
    .regex(/^\w+:\/\/[^/?#]+\/?$/, "Give an address with no path")
    .describe("The dashboard's address in a browser. Register it, plus /api/v1/auth/callback, as the redirect URI."),
  scopes: z.array(z.string()).default(["profile", "email"]).describe("Besides openid. Some providers need groups."),
  groupsClaim: z.string().min(1).default("groups").describe("The claim that lists a person's groups."),
  groups: z.record(z.string(), group).describe("By the provider's name for each. A person in none cannot sign in."),
  sessionHours: z.number().positive().max(720).default(8).describe("After this, the provider is asked again."),
});

export type OidcSettings = z.infer<typeof oidcSettings>;
