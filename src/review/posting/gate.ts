import { plural } from "../../domain/text.js";
import type { ProofStatus } from "../../ports/forge.js";
import type { Desk } from "./desk.js";
import { prose } from "./markdown.js";

/** What stands in the way of a merge: findings by their ids, and a failed review by its head. */
export function obstaclesOn({ findings, note }: Desk): string[] {
  const review = note.value.latest?.review;
  const blocking = findings.filter(({ fate, finding }) => fate === "open" && !finding.advisory);
  return [...blocking.map(({ id }) => id), ...(review?.status === "failed" ? [review.head] : [])];
}

/** Undefined unless the settings name a category to block on. A review that failed is no pass. */
export function gateOf(desk: Desk): ProofStatus | undefined {
  const { latest, override } = desk.note.value;
  if (!latest?.gates) return undefined;
  const obstacles = obstaclesOn(desk);
  const waved = override?.head === latest.review.head ? override.subjects : [];
  const standing = obstacles.filter((subject) => !waved.includes(subject));
  const { url } = desk.live;
  if (standing.length === 0) {
    const description =
      override && obstacles.length > 0 ? `Overridden by ${prose(override.by, 60)}.` : "Nothing blocks.";
    return { state: "success", description, url };
  }
  const cause = standing.includes(latest.review.head)
    ? "The review failed"
    : plural(standing.length, "blocking finding");
  return { state: "failure", description: `${cause}. A maintainer can comment "/pullwright override".`, url };
}
