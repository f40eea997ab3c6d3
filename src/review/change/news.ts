import { keyOf } from "../../domain/digest.js";
import { type ChangedFile, readChange, textOf } from "../../policy/changes/change.js";
import type { ReviewContext } from "../context.js";
import { briefingOf, pinnedTarget } from "../history.js";
import { changedRows, diffOf, type FileDiff } from "./file-diff.js";

/** The diff of a file that is yet to be reviewed, or undefined if there is none. Each is worked out when asked for. */
type NewsOf = (file: ChangedFile) => (() => FileDiff) | undefined;

/**
 * Compares the change with what it was at `since`, each against its own merge base.
 * So neither a rebase nor a merge of the target brings other people's work into the review.
 */
export async function newsSince(context: ReviewContext, since: string | undefined): Promise<NewsOf> {
  const repository = await context.repository();
  const oldBase = since && (await repository.mergeBase(pinnedTarget(context.held.entries), since));
  const earlier = since && oldBase ? (await readChange(repository, oldBase, since)).files : [];
  const byPath = new Map(earlier.map((file) => [file.path, file]));
  const unread = new Set(briefingOf(context.held.entries).unread);
  const editOf = (file: ChangedFile) => keyOf(changedRows(context.diffOf(file)).map(({ mark, text }) => mark + text));

  return (file) => {
    const old = byPath.get(file.path);
    if (!old || unread.has(file.path)) return () => context.diffOf(file);
    if (old.after?.blob === file.after?.blob && old.after?.mode === file.after?.mode) return undefined;
    if (old.before?.blob === file.before?.blob) return () => diffOf(file, textOf(old.after));
    return !file.binary && editOf(old) === editOf(file) ? undefined : () => context.diffOf(file);
  };
}
