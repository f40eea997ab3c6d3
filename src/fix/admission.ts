import { definedNames } from "../codebase/defined-names.js";
import { entriesOf, type JournalEvent } from "../domain/journal.js";
import { spendOf } from "../domain/spend.js";
import { outsideLimits, shapeOf } from "../policy/admission/limits.js";
import type { Objection } from "../policy/admission/objection.js";
import { objectionTo } from "../policy/admission/rules.js";
import { readTriage, triageRequest } from "../policy/admission/triage.js";
import { createPathPolicy } from "../policy/paths.js";
import type { FixContext } from "./context.js";
import { block, handBack } from "./endings.js";
import { answeredTicket } from "./history.js";
import { missingSubject } from "./reproduction.js";

/** The most that a triage request holds, with room to spare. */
const TRIAGE_TOKENS = 25_000;

export function objectionEvents({ held }: FixContext, { cause, reason, questions }: Objection): JournalEvent[] {
  return handBack(held, cause, reason, questions);
}

/** The events that end the run, if its ticket is not admitted. Rules come first, then the small model if there is one. */
export async function refusal(context: FixContext, signal: AbortSignal): Promise<JournalEvent[] | undefined> {
  const { held } = context;
  const { tree, settings, project } = await context.base();
  const ticket = answeredTicket(held);
  // A person who has answered the questions has taken a view on size and clarity.
  const answered = entriesOf(held.entries, "signal_received").some(({ signal }) => signal.type === "revise");
  const lenient = answered || held.run.request.draft === true || held.run.request.campaign !== undefined;
  const paths = createPathPolicy({ policy: settings.policy, ticket });
  const facts = { files: await tree.entries(), paths, mostFiles: settings.budget.files, lenient };
  let objection = objectionTo(ticket, facts);
  // "Fix slugify" is terse, but not vague if the code defines that name.
  if (objection?.cause === "vague") {
    const definitions = await definedNames(await context.codebase(), `${ticket.title}\n${ticket.body}`, project);
    objection = objectionTo(ticket, { ...facts, definitions });
  }
  if (!lenient) objection ??= outsideLimits(shapeOf(ticket), settings.admission);
  objection ??= await missingSubject(ticket, tree);
  return objection ? objectionEvents(context, objection) : triage(context, lenient, signal);
}

async function triage(context: FixContext, lenient: boolean, signal: AbortSignal): Promise<JournalEvent[] | undefined> {
  const { held } = context;
  const { settings } = await context.base();
  // A campaign's text is the operator's own, and the same in every repository.
  if (settings.models.small.length === 0 || held.run.request.campaign) return undefined;
  const models = await context.parts.modelsFor(settings);
  const request = triageRequest(answeredTicket(held));
  const model = models.describe("small");
  if (!model) return undefined;
  const remainingUsd = settings.budget.usd - spendOf(held.entries).usd;
  if (model.maxCostUsd(TRIAGE_TOKENS, request.maxOutputTokens) > remainingUsd) {
    return handBack(held, "budget", "The budget does not cover triage.", ["Can --budget be raised?"]);
  }

  held.announce(`Asking ${model.id} to triage the ticket`);
  const outcome = await models.complete({ ...request, remainingUsd, signal, onNotice: held.announce });
  await held.append(outcome.charges.map((charge) => ({ type: "model_charged", charge })));
  signal.throwIfAborted();
  if (!outcome.ok) return block(held, outcome.failure, `The ticket could not be triaged. ${outcome.reason}`);
  const verdict = readTriage(outcome.message.calls[0]?.input);
  if (verdict === "unreadable")
    return block(held, "triage", `${model.id} gave no verdict on the ticket. Resume to ask again.`);
  if (verdict === "admit" || (lenient && verdict.cause !== "injection")) return undefined;
  return objectionEvents(context, verdict);
}
