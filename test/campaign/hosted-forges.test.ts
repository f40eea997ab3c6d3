import { expect, test } from "vitest";
import { connect as azure } from "../forges/azure/stage.js";
import { paged } from "../forges/github/fake-rest.js";
import { type Routes, route, serve } from "../forges/github/loopback.js";
import { connect as github } from "../forges/github/stage.js";
import { connect as gitlab } from "../forges/gitlab/stage.js";

const serving = (root: string, routes: Routes) =>
  serve((call) => route(routes, call, call.url.pathname.replace(root, "")));
const ISSUE = { title: "Help needed", body: "@ana\n/close" };

/** Keeps the issues that it is sent, under the field that holds their URL. */
function issueRoutes(path: string, urlField: string) {
  const issues: object[] = [];
  const routes: Routes = {
    [`GET ${path}`]: () => ({ json: issues }),
    [`POST ${path}`]({ body }) {
      issues.push({ ...(body as object), [urlField]: `https://forge.example/${issues.length + 1}` });
      return { status: 201, json: issues.at(-1) };
    },
  };
  return { issues, routes };
}

test("GitHub lists every page of what a token can push to, and raises an issue once", async () => {
  const rows = Array.from({ length: 7 }, (_, at) => ({
    full_name: `acme/r${at}`,
    archived: at === 1,
    permissions: { push: at !== 2 },
  }));
  const { issues, routes } = issueRoutes("/repos/acme/shop/issues", "html_url");
  const url = await serving("/api/v3", {
    ...routes,
    "GET /user": () => ({ json: { id: 1, login: "bot" } }),
    "GET /user/repos": (call) => paged(call, rows),
  });
  const forge = github(url, "token");
  expect(await forge.repositories()).toEqual([0, 3, 4, 5, 6].map((at) => `acme/r${at}`));
  for (const _ of [1, 2])
    expect(await forge.repository("acme/shop").raiseIssue?.(ISSUE)).toBe("https://forge.example/1");
  expect(issues).toMatchObject([ISSUE]);
});

test("a GitHub App lists the repositories of each installation that is not suspended", async () => {
  const url = await serving("/api/v3", {
    "GET /app/installations": () => ({ json: [{ id: 1 }, { id: 2, suspended_at: "2026-01-01" }, { id: 3 }] }),
    "POST /app/installations/(\\d)/access_tokens": (_, id) => ({
      status: 201,
      json: { token: `org${id}`, expires_at: "2999-01-01T00:00:00Z" },
    }),
    "GET /installation/repositories": (call) =>
      paged(
        call,
        [{ full_name: `${call.headers.authorization?.slice("Bearer ".length)}/shop`, archived: false }],
        "repositories",
      ),
  });
  expect(await github(url, "app").repositories()).toEqual(["org1/shop", "org3/shop"]);
});

test("GitLab lists projects that have a commit, and raises an issue once, with no quick action", async () => {
  const { issues, routes } = issueRoutes("/projects/acme%2Fshop/issues", "web_url");
  const rows = [
    { path_with_namespace: "acme/web/shop", default_branch: "main" },
    { path_with_namespace: "acme/empty" },
  ];
  const url = await serving("/api/v4", { ...routes, "GET /projects": () => ({ json: rows }) });
  const forge = gitlab({ url, secret: "" });
  expect(await forge.repositories()).toEqual(["acme/web/shop"]);
  for (const _ of [1, 2]) await forge.repository("acme/shop").raiseIssue?.(ISSUE);
  expect(issues).toMatchObject([{ description: "@ana\n\u200B/close" }]);
});

test("Azure DevOps lists repositories that are neither empty nor disabled", async () => {
  const row = { project: { name: "Web Shop" }, defaultBranch: "refs/heads/main" };
  const value = [
    { ...row, name: "web" },
    { ...row, name: "off", isDisabled: true },
    { project: row.project, name: "empty" },
  ];
  const url = await serving("/acme", { "GET /_apis/git/repositories": () => ({ json: { count: 3, value } }) });
  expect(await azure(`${url}/acme`).repositories()).toEqual(["Web Shop/web"]);
});
