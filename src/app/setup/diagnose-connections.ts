import { installationSettings, resolveSettings } from "../../config/settings-files.js";
import type { Diagnosis } from "../../domain/diagnosis.js";
import { PullwrightError } from "../../domain/errors.js";
import { RemoteError } from "../../domain/remote-error.js";
import { plural } from "../../domain/text.js";
import type { ForgeRepository } from "../../ports/forge.js";
import { servedPaths } from "../repositories/served-repositories.js";
import type { Services } from "../services.js";

type Connected = Pick<Services, "connections" | "operator" | "host">;

export async function orProblem(
  subject: string,
  check: () => Promise<readonly Diagnosis[]>,
): Promise<readonly Diagnosis[]> {
  try {
    return await check();
  } catch (error) {
    if (!(error instanceof PullwrightError)) throw error;
    return [{ subject, status: "problem", detail: error.message, cure: error.cure }];
  }
}

const subjectOf = ({ connections }: Connected, name: string): string =>
  `${connections.forgeNames.includes(name) ? "forge" : "tracker"} ${name}`;

/** What `serve` needs of a connection. An outage is only a warning, since the service waits one out. */
export function diagnoseForServing(services: Connected, name: string): Promise<readonly Diagnosis[]> {
  const subject = subjectOf(services, name);
  return orProblem(subject, async () => {
    const account = await diagnoseAccount(services, name).catch((error: unknown): Diagnosis => {
      if (!(error instanceof RemoteError && error.isPassing)) throw error;
      return { subject, status: "warning", detail: error.message, cure: error.cure };
    });
    return [account, ...diagnoseSettings(services, name)];
  });
}

/** A connection's token and settings, and its rights in each repository that it serves and in `alsoPaths`. */
export function diagnoseConnection(
  services: Connected,
  name: string,
  alsoPaths: readonly string[] = [],
): Promise<readonly Diagnosis[]> {
  return orProblem(subjectOf(services, name), async () => {
    const checks = [await diagnoseAccount(services, name), ...diagnoseSettings(services, name)];
    if (!services.connections.forgeNames.includes(name)) return [...checks, ...(await diagnoseTracker(services, name))];
    const forge = await services.connections.forge(name);
    for (const path of new Set([...servedPaths(services, name), ...alsoPaths])) {
      const diagnose = async () => [
        ...(await forge.repository(path).diagnose()),
        ...(await diagnoseSigning(services, path, forge.repository(path))),
      ];
      checks.push(...(await orProblem(path, diagnose)).map(withCure));
    }
    return checks;
  });
}

/** A forge answers for a private repository as for one that does not exist. */
function withCure(check: Diagnosis): Diagnosis {
  if (check.cure || !check.detail.includes(" answered 404 ")) return check;
  return { ...check, cure: "Check the repository's name, and that the agent's account has write access to it." };
}

async function diagnoseAccount(services: Connected, name: string): Promise<Diagnosis> {
  const account = await (await services.connections.tracker(name)).self().catch((error: unknown) => {
    if (!(error instanceof RemoteError) || error.failure !== "not_found" || error.cure) throw error;
    const cure = "Check its kind, and that its url is the address in a browser, with no /api or repository after it.";
    throw new RemoteError(error.failure, error.message, cure);
  });
  return { subject: subjectOf(services, name), status: "ok", detail: `Signed in as ${account.name}.` };
}

/** Otherwise a run would find this out only once its change is proven. */
async function diagnoseSigning(
  { operator }: Connected,
  path: string,
  repository: ForgeRepository,
): Promise<Diagnosis[]> {
  if (repository.createSignedCommit) return [];
  const { signing } = resolveSettings({ operator, location: (await repository.describe()).cloneUrl }).delivery;
  if (signing?.format !== "forge") return [];
  const detail = "Commits are to be signed by the forge, which only GitHub does, and only for an App.";
  return [{ subject: path, status: "problem", detail, cure: "Set delivery.signing.format to ssh or gpg." }];
}

async function diagnoseTracker(services: Connected, name: string): Promise<readonly Diagnosis[]> {
  const subject = subjectOf(services, name);
  const tracker = await services.connections.tracker(name);
  const projects = await orProblem(subject, async () => (await tracker.diagnoseProjects?.()) ?? []);
  if (projects.some(({ status }) => status === "problem")) return projects;
  const search = await orProblem(subject, async () => {
    const waiting = await tracker.waiting();
    return [{ subject, status: "ok", detail: `Its search finds ${plural(waiting.length, "ticket")} for the agent.` }];
  });
  return [...projects, ...search];
}

function diagnoseSettings(services: Connected, name: string): Diagnosis[] {
  const { forges, trackers } = installationSettings(services.operator);
  const subject = subjectOf(services, name);
  const secret = (trackers[name] ?? forges[name])?.webhookSecretVariable;
  const checks: Diagnosis[] = [];
  if (secret && !services.host.variables[secret]) {
    const detail = "Its webhook has no secret, so deliveries are refused and only polling finds tickets.";
    checks.push({ subject, status: "warning", detail, cure: "Set the variable that its webhookSecretVariable names." });
  }
  if (trackers[name] && Object.keys(trackers[name].projects).length === 0) {
    const cure = "Under `projects`, map each key to its repository, such as SHOP: work:acme/shop.";
    checks.push({ subject, status: "warning", detail: "It lists no project, so none of its tickets is taken.", cure });
  }
  for (const [project, place] of Object.entries(trackers[name]?.projects ?? {})) {
    if (services.connections.forgeNames.some((forge) => place.startsWith(`${forge}:`))) continue;
    const detail = `Its project ${project} leads to ${place}, but no forge has that name.`;
    checks.push({ subject, status: "problem", detail, cure: "Add the forge under `forges`, or correct the name." });
  }
  return checks;
}
