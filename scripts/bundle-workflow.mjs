// Temporal runs workflow code from a bundle of its own making. Made here, it spares each worker ten seconds at its start.
import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { licencesOf } from "./licences.mjs";

const { code } = await bundleWorkflowCode({
  workflowsPath: resolve("dist/engine/temporal/workflow.js"),
  logger: new DefaultLogger("WARN"),
});
const paths = code.match(/(?<=^\/\*\*\*\/ "\.\/)node_modules\/[^"]+/gm) ?? [];
mkdirSync("dist/workflow", { recursive: true });
writeFileSync("dist/workflow/bundle.js", code);
writeFileSync("dist/workflow/licences.txt", licencesOf({ inputs: Object.fromEntries(paths.map((path) => [path])) }));
