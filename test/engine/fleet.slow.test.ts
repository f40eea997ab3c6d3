import { afterAll, beforeAll } from "vitest";
import { type Postgres, startPostgres } from "../support/postgres.js";
import { startTemporal, type Temporal } from "../support/temporal.js";
import { queueSuite } from "./queue-suite.js";
import { workflowSuite } from "./workflow-suite.js";

let postgres: Postgres;
let temporal: Temporal;

beforeAll(async () => {
  [postgres, temporal] = await Promise.all([startPostgres(), startTemporal({ namespaces: 30 })]);
});
afterAll(() => Promise.all([postgres?.stop(), temporal?.stop()]));

const fleet = async () => ({
  PULLWRIGHT_POSTGRES_URL: await postgres.newDatabase(),
  PULLWRIGHT_TEMPORAL_ADDRESS: temporal.address,
  PULLWRIGHT_TEMPORAL_NAMESPACE: temporal.newNamespace(),
});

queueSuite(fleet);
workflowSuite(fleet);
