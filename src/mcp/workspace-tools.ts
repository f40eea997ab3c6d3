import { z } from "zod";
import { describeFixTools, type ToolDescription } from "../agent/fix-tools.js";
import { blocked, defineTool, succeeded, type Tool } from "../agent/tool.js";
import { openPrivateWorkspace, type PrivateWorkspace } from "../app/repositories/private-workspace.js";
import { isRecord } from "../config/document.js";
import type { Json } from "../domain/conversation.js";
import { PullwrightError } from "../domain/errors.js";
import type { Visit } from "./desk.js";
import { refSchema, repoSchema } from "./repositories.js";

/** They end a run, and a workspace is none. */
const LEFT_OUT = ["finish", "hand_back"];
const WORKSPACE = "From open_workspace. Default: your latest, or a new one";
export const workspaceSchema = z.string().max(100).optional().describe(WORKSPACE);

const opening = z.object({
  repo: repoSchema,
  base: refSchema.optional().describe("Default: the repository's HEAD"),
  includeUncommitted: z.boolean().optional().describe("Start from the checkout as it is now"),
});

export function workspaceTools(visit: Visit): Tool[] {
  const lent = describeFixTools(visit.desk.budget).filter(({ spec }) => !LEFT_OUT.includes(spec.name));
  return [openTool(visit), ...lent.map((tool) => inWorkspace(visit, tool)), closeTool(visit)];
}

function open({ desk, caller }: Visit, { repo, ...start }: z.infer<typeof opening>): string {
  const { services, served } = desk;
  return desk.workspaces.open(caller.name, async (id) => {
    const place = await desk.repositories.locate(repo);
    if (start.includeUncommitted && (served || start.base)) {
      const cure = "Leave it out. It works over stdio, without base.";
      throw new PullwrightError("usage", "includeUncommitted cannot be used here.", cure);
    }
    const note = { by: caller.name, action: "mcp.workspace", target: place.repo, detail: { workspace: id, ...start } };
    await services.store.audit.record(note);
    return openPrivateWorkspace(services, id, { ...place, ...start, requestedBy: caller.name, served });
  });
}

export function useWorkspace<Result>(
  visit: Visit,
  named: string | undefined,
  use: (workspace: PrivateWorkspace) => Promise<Result>,
): Promise<Result> {
  const { desk, caller } = visit;
  return desk.workspaces.use(caller.name, named ?? desk.workspaces.latestOf(caller.name) ?? open(visit, {}), use);
}

/** One of the agent's own tools, with one more parameter. */
function inWorkspace(visit: Visit, { spec, tier, kind, validate }: ToolDescription): Tool {
  const { desk, caller, onProgress } = visit;
  const schema = spec.inputSchema as { readonly properties: Readonly<Record<string, Json>> };
  const properties = { ...schema.properties, workspace: { type: "string", description: WORKSPACE } };
  return {
    tier,
    kind,
    spec: { ...spec, inputSchema: { ...schema, properties } },
    validate(raw) {
      const valid = validate(raw);
      const named = workspaceSchema.safeParse((isRecord(raw) ? raw.workspace : undefined) ?? undefined);
      if ("problem" in valid) return valid;
      if (!named.success) return { problem: "workspace: must be an id from open_workspace" };
      const workspace = named.data ?? desk.workspaces.latestOf(caller.name);
      return {
        input: { ...(valid.input as object), workspace },
        target: valid.target,
        run: (signal) =>
          useWorkspace(visit, workspace, (opened) => {
            signal.throwIfAborted();
            return opened.call(spec.name, valid.input, { signal, onProgress });
          }),
      };
    },
  };
}

const openTool = (visit: Visit): Tool =>
  defineTool({
    name: "open_workspace",
    description:
      "Open a private, sandboxed copy of a repository at one commit, which the other tools then work in. It never changes the checkout, and does not follow later changes to it.",
    tier: 0,
    kind: "read",
    schema: opening,
    target: ({ repo = "the default repository" }) => repo,
    async run(input) {
      // A commit's own files say how it is installed and tested, and anyone's commit may be reachable by a ref.
      if (input.base && visit.caller.role === "viewer") return blocked("Only an operator may choose the base.");
      const workspace = open(visit, input);
      return useWorkspace(visit, workspace, async ({ baseRef, baseCommit }) =>
        succeeded(JSON.stringify({ workspace, baseRef, baseCommit })),
      );
    },
  });

const closeTool = ({ desk, caller }: Visit): Tool =>
  defineTool({
    name: "close_workspace",
    description: "Throw a workspace away with its changes. To keep them, call git_diff first.",
    tier: 0,
    kind: "read",
    schema: z.object({ workspace: z.string().max(100) }),
    target: ({ workspace }) => workspace,
    async run({ workspace }) {
      await desk.workspaces.close(caller.name, workspace);
      return succeeded("Closed.");
    },
  });
