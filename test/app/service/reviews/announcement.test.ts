import { expect, test } from "vitest";
import { reviewAnnouncement } from "../../../../src/app/service/reviews/announcement.js";

const forges = { work: { kind: "gitea", url: "https://forge.test" } };
const on = { review: { automatic: true } };

test.each([
  [{}, undefined],
  [{ forges }, expect.stringMatching(/are off.*`review: { automatic: true }` in config\.yml/)],
  [{ forges, ...on }, expect.stringContaining("are on:")],
  [{ forges, repositories: { "acme/*": on, "other/*": {} } }, "Reviews are on for acme/* only."],
])("the operator is told whether pull requests are reviewed, and how to have that: %j", (operator, line) => {
  expect(reviewAnnouncement({ operator, settingsFile: "config.yml" })).toEqual(line);
});
