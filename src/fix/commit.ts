import { inert } from "../domain/inert.js";
import { type JournalEvent, lastEntry } from "../domain/journal.js";
import { pinnedBase } from "../domain/pinned-base.js";
import type { Identity, Repository } from "../ports/git.js";
import { checkpointedChanges } from "./checkpoints.js";
import type { FixContext } from "./context.js";
import { withoutAnswers } from "./follow/answers.js";
import { modelOf } from "./history.js";
import { commitMessage, placeholdersOf } from "./templates.js";

const PULLWRIGHT: Identity = { name: "Pullwright", email: "pullwright@localhost" };

/** `configured` is `Name <address>`. */
export async function authorOf(repository: Repository, configured?: string): Promise<Identity> {
  const [, name, email] = configured?.match(/^(.+) <(.+)>$/) ?? [];
  return name && email ? { name, email } : ((await repository.userIdentity()) ?? PULLWRIGHT);
}

interface Words {
  readonly title: string;
  readonly summary: string;
}

/** A revision goes on top of what was pushed, so no history is rewritten. A base that has moved is merged in. */
export async function parentsOfNextCommit({
  held,
  repository,
}: FixContext): Promise<{ parent: string; merged?: string }> {
  const { baseCommit } = pinnedBase(held.entries);
  const pushed = lastEntry(held.entries, "branch_pushed")?.branch.commit;
  if (!pushed) return { parent: baseCommit };
  const hasBase = (await (await repository()).mergeBase(pushed, baseCommit)) === baseCommit;
  return { parent: pushed, merged: hasBase ? undefined : baseCommit };
}

/** Commits the checkpoint, and sends it on to its proof. */
export async function submitChange(
  context: FixContext,
  { title, summary, risks }: Words & { readonly risks: readonly string[] },
): Promise<JournalEvent[]> {
  const commit = await commitChange(context, { title, summary });
  const { baseCommit } = await context.base();
  const diff = await context.parts.blobs.put(
    Buffer.from(await (await context.repository()).diffText(baseCommit, commit)),
  );
  return [
    { type: "change_committed", commit, diff, title, summary, risks },
    { type: "stage_entered", stage: "prove" },
  ];
}

/** Commits the checkpoint in the mirror. */
export async function commitChange(context: FixContext, words: Words): Promise<string> {
  const { entries } = context.held;
  const changes = await checkpointedChanges(entries, context.parts.blobs);
  return commitTree(
    context,
    await (await context.repository()).writeTree(pinnedBase(entries).baseCommit, changes),
    words,
  );
}

/** Gives the pushed commit itself if it has this tree already. */
export async function commitTree(context: FixContext, tree: string, words: Words): Promise<string> {
  const { run, entries } = context.held;
  const repository = await context.repository();
  const { delivery } = await context.settings();
  const { parent, merged } = await parentsOfNextCommit(context);
  const isRevision = parent !== pinnedBase(entries).baseCommit;
  if (isRevision && !merged && (await repository.diffEntries(parent, tree)).length === 0) return parent;

  const author = await authorOf(repository, delivery.author);
  // A forge acts on mentions and closing keywords in commit messages too.
  const safe = run.request.forge ? inert : (text: string) => text;
  const values = placeholdersOf(run, { title: words.title, summary: withoutAnswers(words.summary) }, modelOf(entries));
  const { format, key = "" } = delivery.signing ?? {};
  return repository.commit({
    tree,
    parent,
    merged,
    message: commitMessage(
      delivery,
      { ...values, title: safe(values.title), summary: safe(values.summary), ticket: safe(values.ticket) },
      author,
    ),
    author,
    signing: format === "ssh" || format === "gpg" ? { format, key } : undefined,
    at: entries.at(-1)?.at ?? run.createdAt,
  });
}
