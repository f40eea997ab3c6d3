import { parse } from "yaml";
import { z } from "zod";
import type { Tree } from "../ports/git.js";
import { type FolderCommand, folderCommands } from "./folder-commands.js";
import { readText } from "./tree-files.js";

const GITHUB_WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
const MAX_FILE_LENGTH = 500_000;

const location = z.object({ "working-directory": z.string().optional() });
const defaults = z.object({ run: location.optional() }).optional();
const githubStep = location.extend({ run: z.string().optional() }).catch({});
const githubJob = z.object({ defaults, steps: z.array(githubStep).default([]) }).catch({ steps: [] });
const githubWorkflow = z.object({ defaults, jobs: z.record(z.string(), githubJob) });

const gitlabScript = z.unknown().transform((lines) => [lines].flat(10).filter((line) => typeof line === "string"));
const gitlabJob = z.object({ before_script: gitlabScript.optional(), script: gitlabScript.optional() }).catch({});
const gitlabPipeline = z.record(z.string(), gitlabJob);

/** The commands of GitHub workflows and of the GitLab pipeline, without those that need the CI's own expressions. */
export async function ciCommands(tree: Tree): Promise<FolderCommand[]> {
  const workflows = (await tree.pathsIn(".github")).filter((path) => GITHUB_WORKFLOW.test(path)).sort();
  const github = await Promise.all(workflows.map(async (path) => githubCommands(await readYaml(tree, path))));
  const gitlab = gitlabCommands(await readYaml(tree, ".gitlab-ci.yml"));
  return [...github.flat(), ...gitlab].filter(({ line }) => !line.includes(CI_EXPRESSION));
}

/** Stands in for `${{ ... }}`, which is not shell syntax and would spoil the script around it. */
const CI_EXPRESSION = "__ci_expression__";

function githubCommands(document: unknown): FolderCommand[] {
  const workflow = githubWorkflow.safeParse(document).data;
  return Object.values(workflow?.jobs ?? {}).flatMap((job) =>
    job.steps.flatMap((step) => {
      const places = [step, job.defaults?.run, workflow?.defaults?.run];
      const folder = places.map((place) => place?.["working-directory"]).find(Boolean) ?? ".";
      return folderCommands((step.run ?? "").replace(/\$\{\{[^\n}]{0,300}\}\}/g, CI_EXPRESSION), folder);
    }),
  );
}

function gitlabCommands(document: unknown): FolderCommand[] {
  return Object.values(gitlabPipeline.safeParse(document).data ?? {}).flatMap((job) =>
    folderCommands([...(job.before_script ?? []), ...(job.script ?? [])].join("\n"), "."),
  );
}

async function readYaml(tree: Tree, path: string): Promise<unknown> {
  const text = await readText(tree, path);
  if (!text || text.length > MAX_FILE_LENGTH) return undefined;
  try {
    return parse(text, { merge: true, uniqueKeys: false, logLevel: "error" });
  } catch {
    // A broken pipeline is only a lost hint.
    return undefined;
  }
}
