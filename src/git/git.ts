import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { keyOf } from "../domain/digest.js";
import { Turns } from "../domain/turns.js";
import type { Git, GitAuthorization, Identity, Repository } from "../ports/git.js";
import type { Host } from "../ports/host.js";
import { ancestors, blame, describeCommits } from "./ancestry.js";
import { changedFiles, readBlobs } from "./bulk.js";
import { packCommit, restoreCommit } from "./carry.js";
import { checkOut } from "./checkout.js";
import { layerOver } from "./checkout-layer.js";
import { writeCommit } from "./commit.js";
import { userGit } from "./contexts.js";
import { diffEntries, diffText, rawChanges, withContent } from "./diff.js";
import { objectId } from "./layout.js";
import { Listings } from "./listing.js";
import { findLocalPlace } from "./local-place.js";
import { createLocalSource } from "./local-source.js";
import { lineage, log } from "./log.js";
import { merge } from "./merge.js";
import { MergeBases } from "./merge-bases.js";
import { Mirror } from "./mirror.js";
import { applyPatches } from "./patch.js";
import { push } from "./push.js";
import { isRemote, parseRemoteAddress } from "./remote-address.js";
import { createRemoteSource, remoteFormat } from "./remote-source.js";
import { sealSource } from "./sealed-source.js";
import type { Source } from "./source.js";
import { openTree } from "./tree.js";
import { mirrorsIn, removeMirror, removeUnusedMirrors } from "./unused-mirrors.js";
import { createWorkingTree } from "./working-tree.js";
import { writeTree } from "./write.js";

/** Enough for the first fetch of a very large repository. */
const DEFAULT_DEADLINE_MS = 30 * 60_000;

type Sealing = "sealedAt" | "removeSealed";

interface GitOptions {
  /** Holds one mirror for each repository. */
  readonly folder: string;
  readonly host: Host;
  /** For each git command. */
  readonly deadlineMs?: number;
}

export function createGit({ folder, host, deadlineMs = DEFAULT_DEADLINE_MS }: GitOptions): Git {
  const user = userGit(host, deadlineMs);
  const homeOf = (location: string) => join(resolve(folder), idOf(location));
  // Runs that start together then copy a history once between them.
  const pins = new Map<string, Turns>();
  const listings = new Listings();
  const mergeBases = new MergeBases();

  function repositoryOf(location: string, mirror: Mirror, source: Source): Repository {
    const turns = pins.get(location) ?? new Turns();
    pins.set(location, turns);
    const whole = createRepository(location, mirror, source, turns, listings, mergeBases);
    const sealedId = (owner: string) => `${whole.id}-sealed-${keyOf(owner).slice(0, 16)}`;
    const sealing: Pick<Repository, Sealing> = {
      async sealedAt(ref, owner) {
        const { commit } = await whole.pin(ref);
        const id = sealedId(owner);
        const sealed = await Mirror.open(join(resolve(folder), id), mirror.format, user);
        const past = await sealSource({ whole: mirror, source, sealed, commit });
        return {
          ...createRepository(location, sealed, past, new Turns(), listings, mergeBases),
          ...sealing,
          id,
          isSealed: true,
        };
      },
      async removeSealed(owner) {
        await removeMirror(resolve(folder), sealedId(owner), -Infinity);
        return sealedId(owner);
      },
    };
    return { ...whole, ...sealing };
  }

  async function openLocal(path: string): Promise<Repository> {
    const place = await findLocalPlace(user, resolve(path));
    const mirror = await Mirror.open(homeOf(place.root), place.format, user);
    const repository = repositoryOf(place.root, mirror, createLocalSource(place, mirror));
    return place.hasWorkingTree ? { ...repository, workingTree: createWorkingTree(place, mirror) } : repository;
  }

  async function openRemote(location: string, authorization?: GitAuthorization): Promise<Repository> {
    const address = parseRemoteAddress(location, authorization);
    const home = homeOf(address.url);
    const mirror = await Mirror.open(home, Mirror.formatIn(home) ?? (await remoteFormat(user, address)), user);
    return repositoryOf(address.url, mirror, createRemoteSource(address, mirror));
  }

  return {
    async open(location, authorization) {
      if (/^file:\/\/(localhost)?\//.test(location)) return openLocal(fileURLToPath(location));
      return isRemote(location) && !existsSync(location) ? openRemote(location, authorization) : openLocal(location);
    },
    mirrors: () => mirrorsIn(resolve(folder)),
    clean(unusedForMs, kept) {
      const urls = kept.filter(isRemote).map((location) => parseRemoteAddress(location).url);
      return removeUnusedMirrors(resolve(folder), unusedForMs, new Set([...kept, ...urls].map(idOf)));
    },
  };
}

function idOf(location: string): string {
  const name = basename(location, ".git").replace(/\W+/g, "-").replace(/^-/, "").slice(0, 40);
  return `${name || "repository"}-${keyOf(location).slice(0, 16)}`;
}

function createRepository(
  location: string,
  mirror: Mirror,
  source: Source,
  pins: Turns,
  listings: Listings,
  mergeBases: MergeBases,
): Omit<Repository, Sealing> {
  const pin: Repository["pin"] = (ref) =>
    pins.take(async () => {
      const pinned = await source.pin(ref);
      await source.complete(pinned.commit);
      await mirror.mergePacks();
      return pinned;
    });
  return {
    id: idOf(location),
    location,
    pin,
    async mergeBase(first, second) {
      const base = await mergeBases.of(mirror, first, second);
      if (base) await source.complete(base);
      return base;
    },
    log: (from, to, options) => log(mirror, from, to, options?.everyParent ?? false),
    lineage: (commit, options) => lineage(mirror, commit, options?.everyParent ?? false),
    ancestors: (commit, limit) => ancestors(mirror, commit, limit),
    describeCommits: (ids) => describeCommits(mirror, ids),
    blame: (commit, path, line, endLine) => blame(mirror, commit, path, line, endLine),
    merge: (ours, theirs) => merge(mirror, ours, theirs),
    tree: (revision) => openTree(mirror, listings, revision),
    readBlob: async (id) => (await mirror.objects.read(objectId(id)))?.content,
    readBlobs: (ids, maxBytes) => readBlobs(mirror, ids, maxBytes),
    changedFiles: (from, to) => changedFiles(mirror, from, to),
    diffEntries: (from, to) => diffEntries(mirror, from, to),
    diffText: (from, to, options) => diffText(mirror, from, to, options?.ignoreWhitespace ?? false),
    changesBetween: async (from, to) => withContent(mirror.objects, await rawChanges(mirror, from, to)),
    checkOut: (place, nearby) => checkOut(mirror, source, place, nearby),
    layerOver: (whole, commit, mostFiles) => layerOver(mirror, source, { whole, commit, mostFiles }),
    writeTree: (base, changes) => writeTree(mirror, base, changes),
    applyPatches: (base, patches) => applyPatches(mirror, base, patches),
    commit: (commit) => writeCommit(mirror, commit),
    packCommit: (commit) => packCommit(mirror, commit),
    restore: (commit, packOf) => restoreCommit(mirror, commit, packOf, pin),
    userIdentity: () => userIdentity(source),
    branchTip: (branch) => source.branchTip(branch),
    push: (update) => push(mirror, source, update),
    close: async () => mirror.close(),
  };
}

async function userIdentity({ settings }: Source): Promise<Identity | undefined> {
  const [name, email] = await Promise.all(["user.name", "user.email"].map((key) => settings.ask(["config", key])));
  return name && email ? { name, email } : undefined;
}
