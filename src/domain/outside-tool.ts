import type { ToolSpec } from "./conversation.js";

/** A tool of one of the operator's servers, as a run offers it to its model. */
export interface OutsideTool {
  readonly server: string;
  /** Its name on that server. */
  readonly tool: string;
  /** As the operator said when the run began. */
  readonly writes: boolean;
  readonly spec: ToolSpec;
}
