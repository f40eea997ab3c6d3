import { cloneUrlOf } from "../../app/repositories/clone-url.js";
import { servedPaths } from "../../app/repositories/served-repositories.js";
import { explain } from "../../domain/errors.js";
import type { ServerParts } from "../parts.js";

/** Under `ui`, the folder that it was started in and every repository that has a run. Otherwise none. */
export async function localRepos({ local, services }: ServerParts): Promise<string[]> {
  return local ? [...(local.repo ? [local.repo] : []), ...(await services.store.facts.repositories())] : [];
}

/** Each as its runs name it. A forge is asked for the address only of one that is not among `used`. */
export async function startableRepos(parts: ServerParts, used: readonly string[]): Promise<string[]> {
  const { services, settings, log } = parts;
  const { connections } = services;
  const key = (name: string, path: string): string => `${name}:${path.toLowerCase()}`;
  const addresses = new Map<string, string>();
  for (const repo of used) {
    const place = await connections.locateRepository(repo);
    if (place) addresses.set(key(place.name, place.path), repo);
  }
  const onForges = connections.forgeNames.flatMap((name) =>
    servedPaths(services, name).map(async (path) => {
      try {
        return addresses.get(key(name, path)) ?? (await cloneUrlOf(services, { name, path }));
      } catch (error) {
        log(`${name}:${path} is left out of the list of repositories: ${explain(error)}`);
        return [];
      }
    }),
  );
  return [...(await localRepos(parts)), ...settings.repositories, ...(await Promise.all(onForges)).flat()];
}
