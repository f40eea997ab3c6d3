import { queueSuite } from "./queue-suite.js";
import { workflowSuite } from "./workflow-suite.js";

const sqlite = async () => ({});

queueSuite(sqlite);
workflowSuite(sqlite);
