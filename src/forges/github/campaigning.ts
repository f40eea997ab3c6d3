import { z } from "zod";
import type { Account } from "../../ports/discussion.js";
import type { GithubApi, RepositoryApi } from "./api.js";

const listed = z.object({ full_name: z.string(), archived: z.boolean() });
const ofUser = z.array(listed.extend({ permissions: z.object({ push: z.boolean() }) }));
const ofInstallation = z.object({ repositories: z.array(listed) }).transform(({ repositories }) => repositories);
const issue = z.object({ title: z.string(), html_url: z.string(), pull_request: z.unknown().optional() });

export async function repositoriesOfUser(api: GithubApi): Promise<string[]> {
  const rows = await api.list({ path: "/user/repos" }, ofUser);
  return rows.flatMap((row) => (row.permissions.push && !row.archived ? row.full_name : []));
}

/** An App's rights are its installation's, the same in each repository. */
export async function repositoriesOfInstallation(api: GithubApi): Promise<string[]> {
  const rows = await api.list({ path: "/installation/repositories" }, ofInstallation);
  return rows.flatMap((row) => (row.archived ? [] : row.full_name));
}

export async function raiseIssue(
  api: RepositoryApi,
  self: Account,
  text: { title: string; body: string },
): Promise<string> {
  const path = `${api.root}/issues`;
  const own = await api.list({ path, query: { state: "open", creator: self.name } }, z.array(issue));
  const found = own.find(({ title, pull_request }) => title === text.title && !pull_request);
  return (found ?? (await api.rest({ method: "POST", path, json: text })).as(issue)).html_url;
}
