import { request as forward } from "node:http";
import { TOKEN as AZURE_DEVOPS_TOKEN } from "../forges/azure/fake-azure.js";
import { azureStage } from "../forges/azure/stage.js";
import { APP_KEY, githubStage } from "../forges/github/stage.js";
import { TOKEN as GITLAB_TOKEN } from "../forges/gitlab/fake-gitlab.js";
import { USERS } from "../forges/gitlab/fake-state.js";
import { forgeStage } from "../forges/gitlab/stage.js";
import { clone, gitBackend, gitIn, listen } from "../git/support.js";
import type { Files } from "./folders.js";
import { createRepository } from "./repositories.js";
import { TICKET } from "./scripted-fix.js";
import { SHELL_PROJECT } from "./shell-project.js";

const TEXT = { title: "add subtracts", body: TICKET };

interface Fake {
  readonly url: string;
  acceptsGit(authorization: string): boolean | Promise<boolean>;
  setBranch(name: string, commit: string): void;
}

/** One address for a fake's API and a real repository, whose branches the fake is told of. */
async function withRealGit(fake: Fake, files: Files) {
  const bare = clone(createRepository({ ...SHELL_PROJECT, ...files }).folder, "--bare");
  const git = (...args: string[]) => gitIn(bare, args);
  const showBranches = () => {
    for (const line of git("for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads").split("\n"))
      fake.setBranch(...(line.split(" ") as [string, string]));
  };
  showBranches();
  const [backend, api] = [gitBackend(bare, showBranches), new URL(fake.url)];
  const host = await listen(async (request, response) => {
    const { method, headers, url: path = "" } = request;
    if (!/\/info\/refs\?|\/git-\w+-pack$/.test(path)) {
      const sent = forward({ host: api.hostname, port: api.port, method, path, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers)),
      );
      request.pipe(sent.on("error", () => response.destroy()));
    } else if (await fake.acceptsGit(headers.authorization ?? "")) backend(request, response);
    else response.writeHead(401).end();
  });
  return { bare, git, url: fake.url.replace(api.host, host) };
}

/** As an App. Each of these gives a forge with the shell project and one ticket, and the settings that connect it. */
export async function hostedGithub(files: Files = {}) {
  const stage = await githubStage("app");
  const { world, path } = stage;
  const real = await withRealGit(
    {
      url: world.url,
      acceptsGit: (authorization) => stage.acceptsGit(`${world.url}/${path}.git`, authorization),
      setBranch: (name, commit) => world.branches.set(name, commit),
    },
    files,
  );
  world.url = real.url;
  stage.openTicket("writer", TEXT);
  const app = { id: "77", privateKeyVariable: "APP_KEY" };
  const forge = { kind: "github", url: real.url, repositories: [path], app };
  return { ...real, stage, forge, variables: { APP_KEY }, ticket: `${real.url}/${path}/issues/1` };
}

export async function hostedGitlab(files: Files = {}) {
  const stage = await forgeStage();
  const { project, path } = stage;
  const { url } = project;
  const real = await withRealGit(
    {
      url,
      acceptsGit: (authorization) => stage.acceptsGit(`${url}/${path}.git`, authorization),
      setBranch: (name, commit) => project.branches.set(name, commit),
    },
    files,
  );
  project.url = real.url;
  project.open("issue", USERS.writer, TEXT.title, TEXT.body);
  const forge = { kind: "gitlab", url: real.url, repositories: [path] };
  return { ...real, stage, forge, variables: { GITLAB_TOKEN }, ticket: `${real.url}/${path}/-/issues/1` };
}

export async function hostedAzure(files: Files = {}) {
  const stage = await azureStage();
  const { world, url, path } = stage;
  const real = await withRealGit(
    {
      url,
      acceptsGit: (authorization) => stage.acceptsGit(`${url}/Web%20Shop/_git/web`, authorization),
      setBranch: (name, commit) => world.refs.set(`refs/heads/${name}`, commit),
    },
    files,
  );
  stage.openTicket("writer", TEXT);
  const forge = { kind: "azure", url: real.url, repositories: [path] };
  const ticket = `${real.url}/Web%20Shop/_workitems/edit/1`;
  return { ...real, stage, forge, variables: { AZURE_DEVOPS_TOKEN }, ticket };
}
