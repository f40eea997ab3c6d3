import { authorOf } from "../../../fix/commit.js";
import { commitMessage } from "../../../fix/templates.js";
import { auditedPushes } from "../../../policy/audited-ports.js";
import { openRemarks, type ProposalParts, proposeRules } from "../../../review/learning/proposal.js";
import { recurs } from "../../../review/learning/rules.js";
import { effectRecorder } from "../../audit/effects.js";
import { settingsAt } from "../../repositories/repository-settings.js";
import { withRepository } from "../../repositories/with-repository.js";
import { type ReviewedRepository, whereIs } from "../../reviews/desk.js";
import type { Services } from "../../services.js";
import { openNote } from "../notes.js";
import { askerFor } from "./asker.js";

/** Proposes rules for a repository's AGENTS.md, if the feedback so far calls for any. */
export async function learnLessons(services: Services, reviewed: ReviewedRepository): Promise<void> {
  const { place, forge, repo } = reviewed;
  const memory = services.store.reviews;
  const note = await openNote(services.store, "lessons", place.name, place.path.toLowerCase());
  if (!note.value.pending?.length && !recurs(await openRemarks(memory, place))) return;
  await withRepository(services, whereIs(reviewed), async (repository) => {
    const base = await repository.pin((await forge.describe()).defaultBranch);
    const settings = await settingsAt(services, repo, await repository.tree(base.commit));
    const ask = settings.review.proposeRules ? await askerFor(services, settings) : undefined;
    if (!ask) return;
    const { delivery, models } = settings;
    const author = await authorOf(repository, delivery.author);
    const { format, key = "" } = delivery.signing ?? {};
    const model = models.small[0] ?? models.strong[0] ?? (await services.defaultModel()) ?? "";
    const provenance = { run: "none", slug: "review-rules", ticket: "Feedback that recurs", model };
    const commitFields: ProposalParts["commitFields"] = (title, summary) => ({
      message: commitMessage(delivery, { ...provenance, title, summary }, author),
      author,
      signing: format === "ssh" || format === "gpg" ? { format, key } : undefined,
    });
    const audited = auditedPushes(repository, effectRecorder(services.store));
    await proposeRules({
      place,
      forge,
      repository: audited,
      base,
      memory,
      note,
      ask,
      label: delivery.label,
      commitFields,
    });
  });
}
