import { z } from "zod";
import { withRepository } from "../app/repositories/with-repository.js";
import { Refusal } from "../app/requests/refusal.js";
import { servedLocation } from "../app/requests/repositories.js";
import { whereaboutsOf } from "../app/runs/order.js";
import type { Services } from "../app/services.js";
import { installationSettings } from "../config/settings-files.js";
import { PullwrightError } from "../domain/errors.js";
import type { RunRequest } from "../domain/run.js";

const name = z.string().min(1).max(2000);
export const repoSchema = name.optional().describe("A served repository's URL or path. Default: the server's own");
export const refSchema = name.regex(/^[^-\p{Cc}]\P{Cc}*$/u, "must be a branch, a tag or a commit");

type Place = Pick<RunRequest, "repo" | "forge">;

/** Those that the operator has named: with --repo, or in the settings. No caller's text reaches git. */
export interface Repositories {
  locate(named: string | undefined): Promise<Place>;
  has(location: string): Promise<boolean>;
}

/** Over stdio the current folder counts as named. It need not be a repository, since clients start servers anywhere. */
export async function createRepositories(
  services: Services,
  given: string | undefined,
  served: boolean,
): Promise<Repositories> {
  const located = new Set<string>();

  async function placeOf(named: string): Promise<Place> {
    const place = await whereaboutsOf(services, named);
    const repo = await withRepository(services, place, async ({ location }) => location);
    located.add(repo);
    return { ...place, repo };
  }

  const here = () => (served ? undefined : placeOf(".").catch(() => undefined));
  const own = await (given === undefined ? here() : placeOf(given));
  const { repositories: listed } = installationSettings(services.operator).server;

  return {
    async locate(named) {
      if (own && (named === undefined || named === own.repo || named === given)) return own;
      const wanted = named ?? (listed.length === 1 ? listed[0] : undefined);
      if (wanted !== undefined) return placeOf(await servedLocation(services, wanted));
      const cure = "Give a served one as `repo` to open_workspace or start_run, or start the server with --repo.";
      throw new PullwrightError("usage", "No repository was named.", cure);
    },
    async has(location) {
      if (located.has(location)) return true;
      return servedLocation(services, location).then(Boolean, (error: unknown) => {
        if (error instanceof Refusal) return false;
        throw error;
      });
    },
  };
}
