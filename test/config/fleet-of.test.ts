import { expect, test } from "vitest";
import { fleetOf, fleetSecrets } from "../../src/config/fleet-of.js";
import { readOperatorFile } from "../../src/config/settings-files.js";
import { createRedactor } from "../../src/policy/redaction.js";

const file = (yaml: string) => readOperatorFile(Buffer.from(yaml), "config.yml");
const SECRET_URL = "postgresql://app:made-up-password@db/pullwright";

test("a variable wins over the file, and an empty one counts as unset", () => {
  const operator = file(
    "fleet:\n  postgres: { url: 'postgres://db/a' }\n  temporal: { address: 'one:7233', tls: yes }",
  );
  const variables = {
    PULLWRIGHT_POSTGRES_URL: ` ${SECRET_URL}\n`,
    PULLWRIGHT_TEMPORAL_ADDRESS: "",
    PULLWRIGHT_TEMPORAL_TLS: "off",
  };
  expect(fleetOf(operator, variables)).toMatchObject({
    postgres: { url: SECRET_URL },
    temporal: { address: "one:7233", namespace: "default", tls: false },
  });
});

test.each([
  [() => file(`fleet: { postgres: { url: "${SECRET_URL}" } }`), /Leave the password out/],
  [() => file(`fleet: { postgres: { url: "postgres://db/a?password=made-up" } }`), /Leave the password out/],
  [() => fleetOf({}, { PULLWRIGHT_POSTGRES_URL: "postgres://app:made-up#@db/a" }), /POSTGRES_URL.*percent-encode/s],
  [() => fleetOf({}, { PULLWRIGHT_ARTIFACTS_URL: "https://key:made-up@s3.example/b" }), /no login/],
  [() => fleetOf({}, { PULLWRIGHT_ARTIFACTS_URL: "s3://bucket" }), /https:/],
  [() => fleetOf({}, { PULLWRIGHT_TEMPORAL_ADDRESS: "one:7233" }), /no PostgreSQL URL/],
])("a wrong setting is refused without repeating a secret: %#", (read, problem) => {
  expect(read).toThrow(problem);
  expect(read).not.toThrow(/made-up/);
});

test("the fleet's secrets are redacted, whatever their variables are called", () => {
  const variables = { PULLWRIGHT_POSTGRES_URL: SECRET_URL, OPEN_SESAME: "ordinary-looking-words" };
  const fleet = fleetOf(file("fleet: { temporal: { apiKeyVariable: OPEN_SESAME } }"), variables);
  const redacted = createRedactor(variables, fleetSecrets(fleet)).text(Object.values(variables).join(" "));
  expect(redacted).not.toMatch(/made-up|ordinary/);
});
