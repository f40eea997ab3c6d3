import { isUtf8 } from "node:buffer";
import { type OriginOf, readOrigins } from "../../codebase/file-origin.js";
import type { ChangePolicy } from "../../config/change-policy-settings.js";
import type { JournalEvent } from "../../domain/journal.js";
import type { LeftOut } from "../../domain/review.js";
import { utf16Encoding } from "../../domain/text.js";
import type { ChangedFile } from "../../policy/changes/change.js";
import { isLockfile } from "../../policy/changes/dependencies/lockfiles.js";
import { wideMatcher } from "../../policy/globs.js";
import { defaultRole } from "../../toolchains/file-roles.js";
import type { ReviewContext } from "../context.js";
import { showDiff } from "./file-diff.js";
import { newsSince } from "./news.js";
import { canRestore } from "./restore.js";
import { byRisk } from "./risk.js";

/** The diff is sent with every turn of the search, and parts of it again to each verifier. */
const DIFF_SHARE = { ofBudget: 0.12, ofWindow: 0.35 };
const CHARACTERS_PER_TOKEN = 3;
/** No shown line is shorter, so a file can be ruled out before it is compared. */
const SHORTEST_ROW = 3;

/** How many characters of diff the model can be shown. */
export async function roomForDiff(context: ReviewContext): Promise<number> {
  const model = (await context.models())?.describe("strong");
  if (!model) return Number.POSITIVE_INFINITY;
  const usdPerToken = model.maxCostUsd(1000, 0) / 1000;
  const affordable = ((await context.budgetUsd()) * DIFF_SHARE.ofBudget) / usdPerToken;
  return Math.floor(CHARACTERS_PER_TOKEN * Math.min(affordable, model.contextTokens * DIFF_SHARE.ofWindow));
}

/** Chooses the files to read: what is new, less what nobody reviews, the riskiest first, for as long as there is room. */
export async function scopeReview(context: ReviewContext): Promise<JournalEvent> {
  const { headCommit: head, since: wanted, trust } = context.request;
  const { policy } = await context.settings();
  const since = wanted && (await canRestore(await context.repository(), wanted)) ? wanted : undefined;
  const newsOf = await newsSince(context, since);
  const reasonToSkip = skipRules(await readOrigins(await context.target()), policy, trust === "trusted");

  const leftOut: LeftOut[] = [];
  const readable: ChangedFile[] = [];
  for (const file of (await context.change()).files) {
    const reason = reasonToSkip(file);
    if (reason) leftOut.push({ path: file.path, reason });
    else if (newsOf(file)) readable.push(file);
  }

  const paths: string[] = [];
  let room = readable.length > 0 ? await roomForDiff(context) : 0;
  for (const file of byRisk(readable, policy)) {
    const size = room === Number.POSITIVE_INFINITY ? 0 : sizeWithin(room, file);
    // The riskiest file is read even if only its start fits, and then takes half of the room.
    if (size > room && paths.length > 0) {
      leftOut.push({ path: file.path, reason: "budget" });
    } else {
      paths.push(file.path);
      room -= size <= room ? size : room / 2;
    }
  }
  return { type: "review_scoped", head, since, paths, leftOut };

  function sizeWithin(limit: number, file: ChangedFile): number {
    const least = since ? 0 : (file.addedLines + file.removedLines) * SHORTEST_ROW;
    const diff = least > limit ? undefined : newsOf(file)?.();
    return diff ? showDiff(diff).length : least;
  }
}

function skipRules(originOf: OriginOf, { generators }: ChangePolicy, believesHeaders: boolean) {
  const isConfigured = wideMatcher(generators.flatMap(({ paths }) => paths));
  const reasonFor = (path: string, content: Buffer | undefined): LeftOut["reason"] | undefined => {
    if (isLockfile(path)) return "lockfile";
    if (defaultRole(path) === "docs") return "documentation";
    return isConfigured(path) || originOf(path, content) === "generated" ? "generated" : undefined;
  };
  return ({ path, oldPath = path, before, after, binary }: ChangedFile): LeftOut["reason"] | undefined => {
    // A change must not get past the review by calling its own file generated, or by renaming it.
    const content = (before ?? (believesHeaders ? after : undefined))?.bytes;
    const reason = reasonFor(oldPath, content) && reasonFor(path, content);
    return reason ?? (binary && !isReadable(after ?? before) ? "binary" : undefined);
  };
}

/** Git takes UTF-16 for binary, and so it does source code with one NUL in a comment. */
function isReadable(version: ChangedFile["after"]): boolean {
  const start = version?.bytes.subarray(0, 4000) ?? Buffer.alloc(0);
  const controls = start.filter((byte) => byte < 9).length;
  return (
    start.length > 0 &&
    (utf16Encoding(start) !== undefined || (controls * 100 < start.length && isUtf8(version?.bytes ?? start)))
  );
}
