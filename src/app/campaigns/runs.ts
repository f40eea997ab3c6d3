import type { CampaignParts } from "../../campaign/parts.js";
import { type Catalogue, onForge, selectRepositories } from "../../campaign/selection.js";
import { PullwrightError } from "../../domain/errors.js";
import { RemoteError } from "../../domain/remote-error.js";
import type { Run } from "../../domain/run.js";
import type { RunOrder } from "../../ports/campaigns.js";
import { cloneUrlOf } from "../repositories/clone-url.js";
import { servedPaths } from "../repositories/served-repositories.js";
import { withRepository } from "../repositories/with-repository.js";
import { isServed, notServed, servedLocation } from "../requests/repositories.js";
import { driveRun } from "../runs/drive-run.js";
import { isOpen } from "../service/ticket-runs.js";
import type { Services } from "../services.js";

export const UNWATCHED = { onEntry() {}, onAnnouncement() {} };

/** Joins a campaign to the store, the forges and the fix workflow. */
export function campaignParts(services: Services): CampaignParts {
  return {
    store: services.store.campaigns,
    runs: {
      select: ({ file, confined }) => selectRepositories(file, catalogueOf(services, confined)),
      stillStands: (runId, order) => stillStands(services, runId, order),
      start: (runId, order, formerRunId) => start(services, runId, order, formerRunId),
    },
  };
}

function catalogueOf(services: Services, confined: boolean): Catalogue {
  const { connections } = services;
  return {
    forgeNames: connections.forgeNames,
    list: async (name) => (confined ? servedPaths(services, name) : (await connections.forge(name)).repositories()),
    async admit(place) {
      if (confined && !(await isServed(services, place))) throw notServed("repository");
    },
    async locate(named) {
      const location = confined ? await servedLocation(services, named) : named;
      const place = await connections.locateRepository(location);
      if (place) return onForge(place.name, place.path);
      return { repo: await withRepository(services, location, async (repository) => repository.location) };
    },
  };
}

async function stillStands(services: Services, runId: string, { request }: RunOrder): Promise<Run | undefined> {
  const { store } = services;
  const [run, listed] = [await store.runs.get(runId), await store.facts.get(runId)];
  if (!run || !listed || run.request.served !== request.served) return undefined;
  if (run.request.campaign?.workKey !== request.campaign?.workKey) return undefined;
  const { finalStatus, needless, revisions, outcome } = listed.facts;
  if (finalStatus === undefined) return run;
  if (request.dryRun || finalStatus === "blocked" || (finalStatus === "abandoned" && !needless)) return undefined;
  // Starting over would drop what its reviewers have asked for.
  if (revisions > 0 && !outcome) return run;
  // A registry may hold something newer.
  if (request.campaign?.codemod?.registries) return undefined;
  const then = (await store.runs.records(runId)).workspace?.baseCommit;
  const now = await withRepository(services, run.request, (repository) => repository.pin(request.base)).catch(
    (error: unknown) => {
      // A new run says what is wrong with the repository.
      if (!(error instanceof PullwrightError) || (error instanceof RemoteError && error.isPassing)) throw error;
    },
  );
  return now && now.commit === then ? run : undefined;
}

async function start(
  services: Services,
  id: string,
  { ticket, request }: RunOrder,
  formerRunId?: string,
): Promise<void> {
  const { store } = services;
  const { forge } = request;
  const repo = forge ? await cloneUrlOf(services, forge) : request.repo;
  const former = formerRunId === undefined ? undefined : await store.runs.get(formerRunId);
  if (former && isOpen(former)) {
    await store.inbox.post(former.id, {
      id: "cancel:replaced",
      signal: { type: "cancel", by: `its successor, run ${id}` },
    });
    const driving = { observer: UNWATCHED, signal: new AbortController().signal, overrides: {} };
    if (!former.request.served) await driveRun(services, former.id, driving);
  }
  await store.runs.create({ id, kind: "fix", key: `campaign:${id}`, ticket, request: { ...request, repo } });
}
