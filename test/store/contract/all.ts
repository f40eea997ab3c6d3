import { contentContract } from "./content.js";
import { fleetContract } from "./fleet.js";
import { runContract } from "./runs.js";
import type { Open } from "./scene.js";
import { serviceContract } from "./service.js";
import { workflowContract } from "./workflows.js";

/** What every store must do, whatever its database. */
export function storeContract(open: Open): void {
  for (const contract of [runContract, contentContract, serviceContract, fleetContract, workflowContract])
    contract(open);
}
