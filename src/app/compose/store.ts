import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { FleetSettings } from "../../config/fleet-settings.js";
import type { Diagnosis } from "../../domain/diagnosis.js";
import { PullwrightError } from "../../domain/errors.js";
import type { Host } from "../../ports/host.js";
import type { StateTransfer } from "../../ports/state-transfer.js";
import type { Store } from "../../ports/store.js";

interface Place {
  readonly home: string;
  readonly fleet: FleetSettings;
  readonly host: Pick<Host, "variables">;
}

const sqliteFileOf = ({ home }: Place): string => join(home, "pullwright.db");

function postgresOf({ fleet, host }: Place) {
  const { url, passwordVariable, connections } = fleet.postgres;
  return url === undefined ? undefined : { url, password: host.variables[passwordVariable], connections };
}

async function bucketOf({ fleet: { artifacts }, host }: Place) {
  const { url } = artifacts;
  return url === undefined
    ? undefined
    : (await import("../../store/s3.js")).createS3Bucket({ ...artifacts, url }, host.variables);
}

export async function composeStore(place: Place): Promise<Store> {
  const [postgres, bucket] = [postgresOf(place), await bucketOf(place)];
  return postgres
    ? (await import("../../store/postgres.js")).openPostgresStore(postgres, bucket)
    : (await import("../../store/sqlite.js")).openSqliteStore(sqliteFileOf(place), bucket);
}

export async function composeStateTransfer(place: Place): Promise<StateTransfer> {
  const postgres = postgresOf(place);
  return (await import("../../store/transfer/transfer.js")).createStateTransfer({
    sqliteFile: sqliteFileOf(place),
    openPostgres: postgres && (async () => (await import("../../store/postgres.js")).openPostgres(postgres)),
    bucket: await bucketOf(place),
  });
}

/** Writes, reads and removes one small object. */
export async function diagnoseBucket(place: Place): Promise<Diagnosis[]> {
  const bucket = await bucketOf(place);
  if (!bucket) return [];
  const name = `probe.${randomUUID()}`;
  await bucket.put(name, Buffer.from(name));
  const isKept = Buffer.from((await bucket.get(name)) ?? []).toString() === name;
  await bucket.remove(name);
  const { url, overKb } = place.fleet.artifacts;
  if (!isKept) throw new PullwrightError("config", `${url} does not give back what it took.`, "Name an S3 bucket.");
  return [{ subject: "artifacts", status: "ok", detail: `Files over ${overKb} KB go to ${url}` }];
}
