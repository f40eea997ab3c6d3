import { ownVersion } from "../../config/version.js";
import type { Diagnosis } from "../../domain/diagnosis.js";
import { isErrorOfKind } from "../../domain/errors.js";
import { plural } from "../../domain/text.js";
import { isFleet, openTemporal } from "../fleet-mode.js";
import type { Services } from "../services.js";
import { orProblem } from "./diagnose-connections.js";

/** The database, Temporal and the workers, as far as the settings name them. */
export async function diagnoseFleet(services: Services): Promise<Diagnosis[]> {
  const checks = await Promise.all([
    orProblem("database", () => diagnoseDatabase(services)),
    diagnoseTemporal(services, "problem"),
  ]);
  return checks.flat();
}

/** A process that starts while Temporal is down waits for it, so for that one it is only a warning. */
export function diagnoseTemporal(services: Services, whenDown: Diagnosis["status"]): Promise<readonly Diagnosis[]> {
  const subject = "temporal";
  return orProblem(subject, async () => {
    if (!isFleet(services)) return [];
    const { address, namespace } = services.fleet.temporal;
    const temporal = await openTemporal(services);
    try {
      await temporal.check();
      return [{ subject, status: "ok", detail: `${address} answers, and has the namespace ${namespace}` }];
    } catch (error) {
      if (!isErrorOfKind(error, "remote")) throw error;
      return [{ subject, status: whenDown, detail: error.message, cure: error.cure }];
    } finally {
      await temporal.close();
    }
  });
}

async function diagnoseDatabase(services: Services): Promise<Diagnosis[]> {
  const { url } = services.fleet.postgres;
  if (!url) return [];
  const workers = await services.store.fleet.workers.list();
  const { host, pathname } = new URL(url);
  const database: Diagnosis = { subject: "database", status: "ok", detail: `PostgreSQL answers at ${host}${pathname}` };
  if (!isFleet(services)) return [database];
  const subject = "workers";
  if (workers.length === 0) {
    return [database, { subject, status: "warning", detail: "None is running.", cure: "Start `pullwright worker`." }];
  }
  const places = (kind: "runs" | "reviews"): number => workers.reduce((sum, worker) => sum + worker[kind], 0);
  const detail = `${workers.length} running, for ${plural(places("runs"), "run")} and ${plural(places("reviews"), "review")} at once`;
  const versions = [...new Set([ownVersion(), ...workers.map(({ version }) => version)])];
  const mixed = { detail: `${detail}. Versions differ: ${versions.join(", ")}.`, cure: "Finish the upgrade." };
  return [database, versions.length > 1 ? { subject, status: "warning", ...mixed } : { subject, status: "ok", detail }];
}
