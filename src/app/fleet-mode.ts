import type { Run } from "../domain/run.js";
import { readAccess, type TemporalAccess } from "../engine/temporal/access.js";
import type { TemporalClient } from "../engine/temporal/client.js";
import { loadClient } from "../engine/temporal/packages.js";
import type { Services } from "./services.js";

type InFleet = Pick<Services, "fleet">;

export const isFleet = ({ fleet }: InFleet): boolean => fleet.temporal.address !== undefined;

/** Any other process only signals such a run, and watches it. */
export const isWorkersRun = (services: InFleet, { request }: Run): boolean =>
  isFleet(services) && request.served === true;

export const leaseMsOf = ({ fleet }: InFleet): number => Math.round(fleet.leaseSeconds * 1000);

export const temporalAccess = ({ fleet, host }: Services): Promise<TemporalAccess> =>
  readAccess(fleet.temporal, host.variables);

export async function openTemporal(services: Services): Promise<TemporalClient> {
  const { createTemporalClient } = await loadClient();
  return createTemporalClient(await temporalAccess(services), leaseMsOf(services));
}
