import { z } from "zod";
import { blocked, defineTool, succeeded, type Tool, type ToolAnswer } from "../agent/tool.js";
import { verify } from "../app/verify.js";
import type { Proof } from "../domain/proof.js";
import { proofMarkdown } from "../proof/markdown.js";
import type { Visit } from "./desk.js";
import { refSchema, repoSchema } from "./repositories.js";
import { useWorkspace, workspaceSchema } from "./workspace-tools.js";

const schema = z
  .object({
    workspace: workspaceSchema,
    repo: repoSchema,
    base: refSchema.optional().describe("With head: what the change would be merged into"),
    head: refSchema.optional().describe("With base: the change"),
    untrusted: z.boolean().optional().describe("With head: share nothing with trusted work, as for a fork"),
  })
  .refine(
    ({ workspace, repo, base, head, untrusted }) => (base && head ? !workspace : !(base || head || repo || untrusted)),
    { path: ["head"], message: "give both base and head, or at most a workspace" },
  );

const told = (proof: Proof): ToolAnswer => succeeded(`Verdict: ${proof.verdict}\n\n${proofMarkdown(proof)}`);

export function verifyTool(visit: Visit): Tool {
  const { desk, onProgress } = visit;
  return defineTool({
    name: "verify",
    description:
      "Prove a change in fresh sandboxes, with no model: a test fails before it and passes after, nothing breaks, and no test is lost or bent. Takes your workspace's change, or the one between two commits. Only the verdicts proven and checked are passes.",
    tier: 1,
    kind: "test",
    schema,
    target: ({ workspace = "workspace", base, head }) => (head ? `${base}...${head}` : workspace),
    async run({ workspace, repo, base, head, untrusted }, signal) {
      if (base && head) {
        const order = { ...(await desk.repositories.locate(repo)), base, head, fresh: false, overrides: {} };
        const watching = { signal, onProgress, onWarning: onProgress };
        return told(await verify(desk.services, { ...order, trust: untrusted ? "untrusted" : "trusted" }, watching));
      }
      const { proof, concerns } = await useWorkspace(visit, workspace, (opened) =>
        opened.verify({ signal, onProgress }),
      );
      if (proof) return told(proof);
      const objections = concerns
        .filter(({ decision }) => decision !== "allow")
        .map(
          ({ decision, message }) => `- ${decision === "ask" ? "Needs a person's approval" : "Refused"}: ${message}`,
        );
      return blocked(["Not verified, because policy objects to the change.", ...objections].join("\n"));
    },
  });
}
