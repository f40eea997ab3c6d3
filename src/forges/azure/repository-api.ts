import { z } from "zod";
import { lazy } from "../../domain/lazy.js";
import { RemoteError } from "../../domain/remote-error.js";
import type { AzureApi } from "./api.js";
import { HEADS } from "./shapes.js";

const repository = z.object({
  id: z.string(),
  project: z.object({ id: z.string() }),
  /** An empty repository has none. */
  defaultBranch: z.string().optional(),
});
const ref = z.object({ name: z.string(), objectId: z.string() });

/** One repository's part of the API. */
export interface RepositoryApi extends AzureApi {
  /** Such as `Shop/web`. */
  readonly path: string;
  readonly webUrl: string;
  /** Such as `/Shop/_apis`. */
  readonly projectRoot: string;
  /** Such as `/Shop/_apis/git/repositories/web`. */
  readonly root: string;
  details(): Promise<z.output<typeof repository>>;
  /** The branches whose names start with `prefix`. */
  branches(prefix: string): Promise<z.output<typeof ref>[]>;
}

const listed = repository.pick({ defaultBranch: true }).extend({
  name: z.string(),
  project: z.object({ name: z.string() }),
  isDisabled: z.boolean().default(false),
});

/** Those of every project that the token can read. The answer does not tell where it can push. */
export async function listRepositories(api: AzureApi): Promise<string[]> {
  const rows = await api.rows({ path: "/_apis/git/repositories" }, listed);
  return rows.flatMap((row) => (row.defaultBranch && !row.isDisabled ? `${row.project.name}/${row.name}` : []));
}

export function repositoryApi(api: AzureApi, path: string): RepositoryApi {
  const parts = path.split("/");
  if (parts.length !== 2 || parts.some((part) => /^\.*$/.test(part))) {
    throw new RemoteError("not_found", `${path} is not the path of a repository.`, "Write it as PROJECT/REPO.");
  }
  const [project, name] = parts.map(encodeURIComponent);
  const root = `/${project}/_apis/git/repositories/${name}`;
  return {
    ...api,
    path,
    webUrl: `${api.url}/${project}/_git/${name}`,
    projectRoot: `/${project}/_apis`,
    root,
    details: lazy(async () => (await api.send({ path: root })).as(repository)),
    branches: (prefix) =>
      api.follow({ path: `${root}/refs`, query: { filter: (HEADS + prefix).slice("refs/".length) } }, ref),
  };
}
