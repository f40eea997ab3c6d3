import { z } from "zod";
import { variableName } from "./variable-name.js";

const passwordIn = (url: string): string => {
  const { password, searchParams } = new URL(url);
  return password || (searchParams.get("password") ?? "");
};

export const postgresUrl = z
  .string()
  .trim()
  .refine((url) => /^postgres(ql)?:\/\//.test(url) && URL.canParse(url), {
    message: "Write it like postgresql://user@host:5432/database, and percent-encode any / ? # in a password",
    abort: true,
  });

const postgres = z.strictObject({
  url: postgresUrl
    .refine((url) => !passwordIn(url), "Leave the password out, and put it in the variable that passwordVariable names")
    .optional()
    .describe(
      "Keeps the state in this database, not in SQLite. PULLWRIGHT_POSTGRES_URL wins, and may hold a password.",
    ),
  passwordVariable: variableName.default("PULLWRIGHT_POSTGRES_PASSWORD").describe("Holds the password, if any."),
  connections: z.int().min(2).max(1000).default(10).describe("The most that one process opens."),
});

const temporal = z.strictObject({
  address: z
    .string()
    .regex(/^(\[[\da-f:]+\]|[\w.-]+)(:\d{1,5})?$/i, "Write it like temporal.example.com:7233")
    .optional()
    .describe("HOST:PORT. With a PostgreSQL URL, it turns fleet mode on. PULLWRIGHT_TEMPORAL_ADDRESS wins."),
  namespace: z.string().min(1).default("default").describe("PULLWRIGHT_TEMPORAL_NAMESPACE wins."),
  tls: z
    .boolean()
    .optional()
    .describe("Unset, it is on with an API key or a certificate. PULLWRIGHT_TEMPORAL_TLS wins."),
  caFile: z.string().min(1).optional().describe("A private authority's certificate. PULLWRIGHT_TEMPORAL_CA_FILE wins."),
  certFile: z.string().min(1).optional().describe("For mutual TLS. PULLWRIGHT_TEMPORAL_CERT_FILE wins."),
  keyFile: z.string().min(1).optional().describe("That certificate's key. PULLWRIGHT_TEMPORAL_KEY_FILE wins."),
  apiKeyVariable: variableName.default("PULLWRIGHT_TEMPORAL_API_KEY").describe("Holds the API key, if any."),
});

const artifacts = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, abort: true, error: "Write it like https://BUCKET.s3.REGION.amazonaws.com" })
    .refine(
      (url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url),
      "Give only a bucket and a folder in it, with no login or query",
    )
    .optional()
    .describe("An S3 bucket and any folder in it. Unset, all stays in the database. PULLWRIGHT_ARTIFACTS_URL wins."),
  region: z.string().min(1).default("us-east-1").describe("PULLWRIGHT_ARTIFACTS_REGION wins."),
  accessKeyVariable: variableName.default("PULLWRIGHT_ARTIFACTS_ACCESS_KEY").describe("Holds the access key's id."),
  secretKeyVariable: variableName.default("PULLWRIGHT_ARTIFACTS_SECRET_KEY").describe("Holds its secret."),
  overKb: z.int().min(0).default(64).describe("Smaller files stay in the database."),
});

export const fleetSettings = z.strictObject({
  postgres: postgres.prefault({}),
  temporal: temporal.prefault({}),
  artifacts: artifacts.prefault({}),
  leaseSeconds: z
    .number()
    .min(1)
    .max(3600)
    .default(60)
    .describe("How long a process may be silent before others take over its runs and duties."),
});

export type FleetSettings = z.infer<typeof fleetSettings>;
