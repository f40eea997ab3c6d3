import { keyOf } from "../../domain/digest.js";
import { PullwrightError } from "../../domain/errors.js";
import type { RunRequest } from "../../domain/run.js";
import type { Ticket } from "../../domain/ticket.js";
import { enrol, type Rollout, rolloutFor, rolloutsIn } from "../../evaluation/rollout/rollouts.js";
import type { Services } from "../services.js";

type Place = Pick<RunRequest, "repo" | "forge"> & { readonly tracked?: { readonly id: string } };

export function governing({ operator }: Pick<Services, "operator">, { repo, forge, tracked }: Place) {
  return rolloutFor(rolloutsIn(operator), forge ? [repo, forge.path] : [repo], tracked?.id);
}

function refusalBy({ name }: Rollout): PullwrightError {
  const cure = `Change rollout.${name}.mode in the operator's settings, and restart the service.`;
  return new PullwrightError("usage", `The rollout "${name}" has turned the service off for this ticket.`, cure);
}

/** The request of a served fix, as its rollout has it. A shadow run's names no ticket, so nothing can speak there. */
export async function enrolled(
  services: Pick<Services, "operator" | "store">,
  ticket: Ticket,
  request: RunRequest,
): Promise<RunRequest> {
  const rollout = request.dryRun || request.campaign ? undefined : governing(services, request);
  if (!rollout) return request;
  const { mode } = rollout;
  if (mode === "off") throw refusalBy(rollout);
  if (mode === "canary" && (await services.store.rollouts.withdrawal(rollout.key))) return request;

  const { tracked, ...untracked } = request;
  const identity = tracked ? [tracked.tracker, tracked.id] : [request.repo, ticket.title, ticket.body];
  const enrolment = enrol(rollout, mode, keyOf(identity));
  if (mode !== "shadow") return { ...request, rollout: enrolment };
  const watched = tracked && { tracker: tracked.tracker, id: tracked.id, url: tracked.url };
  return { ...untracked, dryRun: "shadow", rollout: { ...enrolment, watched } };
}
