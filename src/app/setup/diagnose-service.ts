import { installationSettings } from "../../config/settings-files.js";
import type { Diagnosis } from "../../domain/diagnosis.js";
import { composeNotifiers } from "../compose/notifiers.js";
import { createAccess } from "../requests/access.js";
import type { Services } from "../services.js";
import { orProblem } from "./diagnose-connections.js";

/** What would stop `serve` at its start. Only warnings, since a worker or `run` needs none of these secrets. */
export async function diagnoseService({ operator, host }: Pick<Services, "operator" | "host">): Promise<Diagnosis[]> {
  const { server, service } = installationSettings(operator);
  const { oidc } = server;
  const parts = [
    () => createAccess(server, host.variables, ""),
    () => composeNotifiers(service.notifications, host.variables),
    async () => oidc && (await import("../compose/identity.js")).composeIdentity(oidc, host.variables),
  ];
  const checks = parts.map((compose) =>
    orProblem("service", async () => {
      await compose();
      return [];
    }),
  );
  return (await Promise.all(checks))
    .flat()
    .map((check) => ({ ...check, status: "warning", detail: `\`serve\` would not start. ${check.detail}` }));
}
