import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { forgeSettings } from "../../src/config/connection-settings.js";
import { readAzureDelivery } from "../../src/forges/azure/deliveries.js";
import { readGithubDelivery } from "../../src/forges/github/deliveries.js";
import { readGitlabDelivery } from "../../src/forges/gitlab/deliveries.js";

const SECRET = "a secret";
const LISTED = ["acme/shop"];
const LOOK = { ok: true, hints: [{ about: "pull_request", repository: "acme/shop", number: 7 }] };
const settings = (kind: string) => forgeSettings.parse({ kind, url: "https://forge.test", repositories: LISTED });
const bodyOf = (payload: object) => Buffer.from(JSON.stringify(payload));

// Each body is of a pull request from a fork, whose own name must not be taken for the repository's.
const pull_request = { id: 901, number: 7, body: null, head: { ref: "topic", repo: { full_name: "someone/shop" } } };

test.each([
  ["pull_request", "opened", { number: 7, pull_request }],
  ["pull_request", "synchronize", { number: 7, pull_request, before: "a", after: "b" }],
  ["pull_request", "ready_for_review", { number: 7, pull_request }],
  ["pull_request", "edited", { number: 7, pull_request, changes: { base: { ref: { from: "next" } } } }],
  ["pull_request_review_comment", "created", { pull_request, comment: { id: 3, in_reply_to_id: 2, line: null } }],
  ["pull_request_review_thread", "resolved", { pull_request, thread: { node_id: "T", comments: [] } }],
  ["issue_comment", "created", { issue: { number: 7, title: "A change", body: null, pull_request: { url: "" } } }],
])("GitHub's %s, %s, asks for a look at the pull request", (event, action, rest) => {
  const body = bodyOf({ action, ...rest, repository: { full_name: "Acme/Shop" }, sender: { id: 5, login: "someone" } });
  const signature = `sha256=${createHmac("sha256", SECRET).update(body).digest("hex")}`;
  const headers = { "x-github-event": event, "x-hub-signature-256": signature };
  expect(readGithubDelivery({ headers, body }, SECRET, LISTED)).toMatchObject(LOOK);
});

const request = { id: 901, iid: 7, title: "A change", description: null, source: { path_with_namespace: "some/shop" } };

test.each([
  ["opening", "merge_request", { object_attributes: { ...request, action: "open" }, changes: {} }],
  ["push", "merge_request", { object_attributes: { ...request, action: "update", oldrev: "a" }, changes: {} }],
  ["reply", "note", { object_attributes: { id: 3, type: "DiffNote", note: "Why?" }, merge_request: request }],
])("GitLab's %s asks for a look at the merge request", (_, object_kind, rest) => {
  const project = { id: 1, path_with_namespace: "Acme/Shop" };
  const body = bodyOf({ object_kind, user: { id: 5, username: "someone" }, project, ...rest });
  const headers = { "x-gitlab-token": SECRET };
  expect(readGitlabDelivery({ headers, body }, SECRET, settings("gitlab"))).toMatchObject(LOOK);
});

const pullRequest = {
  pullRequestId: 7,
  repository: { id: "r", name: "Shop", project: { id: "p", name: "Acme" } },
  forkSource: { name: "refs/heads/topic", repository: { id: "f", name: "Fork" } },
};

test.each([
  ["git.pullrequest.created", pullRequest],
  ["git.pullrequest.updated", pullRequest],
  ["ms.vss-code.git-pullrequest-comment-event", { pullRequest, comment: { id: 2, author: { id: "5" } } }],
])("Azure DevOps's %s asks for a look at the pull request", (eventType, resource) => {
  const headers = { authorization: `Basic ${btoa(`hook:${SECRET}`)}` };
  const body = bodyOf({ id: "d", eventType, publisherId: "tfs", resource });
  expect(readAzureDelivery({ headers, body }, SECRET, settings("azure"))).toMatchObject(LOOK);
});
