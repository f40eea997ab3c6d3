import { z } from "zod";
import type { Diagnosis } from "../../domain/diagnosis.js";
import { projectKeys, unseenProject } from "../projects.js";
import type { Site } from "./site.js";

const granted = z.object({ permissions: z.record(z.string(), z.object({ havePermission: z.boolean() })) });

/** A search tells nothing of these: without a right it may simply find no ticket. */
export async function diagnoseProjects({ settings, request }: Site): Promise<Diagnosis[]> {
  const needed = Object.entries({
    BROWSE_PROJECTS: "Browse Projects",
    ADD_COMMENTS: "Add Comments",
    EDIT_OWN_COMMENTS: "Edit Own Comments",
    ...(Object.values(settings.statuses).some(Boolean) && { TRANSITION_ISSUES: "Transition Issues" }),
    ...(settings.steerers.length === 0 && { ADMINISTER_PROJECTS: "Administer Projects (unless `steerers` is set)" }),
  });

  async function diagnose(projectKey: string): Promise<Diagnosis> {
    const query = { projectKey, permissions: needed.map(([key]) => key).join(",") };
    const response = await request({ path: "/mypermissions", query, accept: [404] });
    if (response.status === 404) return unseenProject(projectKey);
    const { permissions } = response.as(granted);
    const lacking = needed.filter(([key]) => permissions[key]?.havePermission === false).map(([, name]) => name);
    if (lacking.length === 0)
      return { subject: projectKey, status: "ok", detail: "The account has the rights that it needs." };
    const cure = "Grant that in the project's permission scheme.";
    return { subject: projectKey, status: "problem", detail: `The account lacks ${lacking.join(", ")}.`, cure };
  }

  const checks = [];
  for (const key of projectKeys(settings)) checks.push(await diagnose(key));
  return checks;
}
