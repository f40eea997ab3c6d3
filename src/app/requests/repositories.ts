import { installationSettings } from "../../config/settings-files.js";
import { cloneUrlOf, type ForgePlace } from "../repositories/clone-url.js";
import { servedPaths } from "../repositories/served-repositories.js";
import type { Services } from "../services.js";
import { Refusal } from "./refusal.js";

/** The same words whether or not the thing exists, and none of the caller's own. */
export const notServed = (what: string): Refusal =>
  new Refusal(
    "forbidden",
    `The server does not work on this ${what}.`,
    "Name a repository by its URL, or as FORGE:PATH. The operator can add one to a forge's `repositories`, or to server.repositories.",
  );

/**
 * The operator's own spelling of the repository that a caller names, or a URL on a forge, which then says where to
 * clone from. Either way the caller's text never reaches git or the file system.
 */
export async function servedLocation(services: Services, named: string): Promise<string> {
  const listed = listedRepositories(services).find((location) => plain(location) === plain(named));
  if (listed) return listed;
  const [short, ...others] = placesCalled(services, named);
  if (short && others.length === 0) return cloneUrlOf(services, short);
  const place = await services.connections.locateRepository(named);
  if (!place || !(await isServed(services, place))) throw notServed("repository");
  return named;
}

/** The served repositories that go by `acme/shop`, as in the settings, or by `work:acme/shop`. */
const placesCalled = (services: Services, named: string): ForgePlace[] =>
  services.connections.forgeNames
    .flatMap((name) => servedPaths(services, name).map((path) => ({ name, path })))
    .filter(({ name, path }) => [path, `${name}:${path}`].some((each) => each.toLowerCase() === named.toLowerCase()));

export async function isServed(services: Services, { name, path }: ForgePlace): Promise<boolean> {
  const onForge = await Promise.all(listedRepositories(services).map(services.connections.locateRepository));
  const paths = [
    ...servedPaths(services, name),
    ...onForge.flatMap((place) => (place?.name === name ? place.path : [])),
  ];
  return paths.some((served) => served.toLowerCase() === path.toLowerCase());
}

const listedRepositories = ({ operator }: Services): string[] => installationSettings(operator).server.repositories;

/** A URL means the same with or without `.git` or a login. Two folders that differ by `.git` are two repositories. */
function plain(location: string): string {
  const trimmed = location.replace(/\/$/, "");
  return trimmed.startsWith("/") ? trimmed : trimmed.replace(/\.git$/, "").replace(/^(https?:\/\/)[^/@]*@/, "$1");
}
