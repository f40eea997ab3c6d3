import { z } from "zod";
import { repositoryShape } from "./access.js";
import type { GiteaApi } from "./api.js";

const listed = repositoryShape.extend({ empty: z.boolean(), mirror: z.boolean() });
const issue = z.object({ title: z.string(), html_url: z.string() });

export async function writableRepositories(api: GiteaApi): Promise<string[]> {
  const rows = await api.list({ path: "/user/repos" }, listed);
  return rows.flatMap((row) =>
    row.permissions.push && !row.archived && !row.empty && !row.mirror ? row.full_name : [],
  );
}

export async function raiseIssue(api: GiteaApi, route: string, text: { title: string; body: string }): Promise<string> {
  const path = `${route}/issues`;
  const own = await api.list(
    { path, query: { state: "open", type: "issues", created_by: (await api.self()).name } },
    issue,
  );
  const found = own.find(({ title }) => title === text.title);
  return (found ?? (await api.send({ method: "POST", path, json: text })).as(issue)).html_url;
}
