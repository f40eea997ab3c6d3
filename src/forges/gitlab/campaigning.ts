import { z } from "zod";
import type { GitlabApi } from "./api.js";
import { withoutQuickActions } from "./notes.js";

const DEVELOPER = 30;

/** An empty project has no default branch. */
const listed = z.object({ path_with_namespace: z.string(), default_branch: z.string().nullish() });
const issue = z.object({ title: z.string(), web_url: z.string() });

export async function writableProjects(api: GitlabApi): Promise<string[]> {
  const query = { membership: "true", min_access_level: DEVELOPER, archived: "false", simple: "true" };
  const rows = await api.list({ path: "/projects", query }, listed);
  return rows.flatMap((row) => (row.default_branch ? row.path_with_namespace : []));
}

export async function raiseIssue(
  api: GitlabApi,
  route: string,
  text: { title: string; body: string },
): Promise<string> {
  const path = `${route}/issues`;
  const own = await api.list({ path, query: { state: "opened", scope: "created_by_me" } }, issue);
  const json = { title: text.title, description: withoutQuickActions(text.body) };
  const found = own.find(({ title }) => title === text.title);
  return (found ?? (await api.send({ method: "POST", path, json })).as(issue)).web_url;
}
