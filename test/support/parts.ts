import { join } from "node:path";
import { createCodebases } from "../../src/codebase/codebases.js";
import { sandboxSettings } from "../../src/config/sandbox-settings.js";
import { createGit } from "../../src/git/git.js";
import { createLocalHost } from "../../src/host/local-host.js";
import { createBubblewrapSandbox } from "../../src/sandbox/bubblewrap.js";
import { createProjects } from "../../src/toolchains/projects.js";
import { createWorkspaces } from "../../src/workspace/workspaces.js";

/** The real git, sandbox, workspaces and toolchains, with their state below `home`. */
export function createParts(home: string, { sandbox: overrides = {}, variables = process.env } = {}) {
  const settings = sandboxSettings.parse(overrides);
  const host = createLocalHost(variables);
  const sandbox = createBubblewrapSandbox({ host });
  const git = createGit({ folder: join(home, "mirrors"), host });
  const workspaces = createWorkspaces({ folder: home, sandbox, settings });
  const projects = createProjects({ host, sandbox, workspaces, settings });
  return { host, sandbox, git, workspaces, projects, codebases: createCodebases({ folder: home }) };
}
