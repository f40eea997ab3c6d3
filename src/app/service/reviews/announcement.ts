import { installationSettings } from "../../../config/settings-files.js";
import type { Services } from "../../services.js";

/** Whether the service reviews pull requests, and if not, how to have it. Undefined if it serves no forge. */
export function reviewAnnouncement({ operator, settingsFile }: Pick<Services, "operator" | "settingsFile">) {
  const { forges, review, repositories = {} } = installationSettings(operator);
  if (Object.keys(forges).length === 0) return undefined;
  if (review.automatic) return "Reviews are on: opened and updated pull requests are reviewed.";
  const patterns = Object.entries(repositories).flatMap(([pattern, layer]) => (layer.review.automatic ? pattern : []));
  return patterns.length > 0
    ? `Reviews are on for ${patterns.join(", ")} only.`
    : `Reviews are off. To have every pull request reviewed, set \`review: { automatic: true }\` in ${settingsFile}.`;
}
