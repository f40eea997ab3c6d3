import { composeMachine } from "../../app/compose/compose.js";
import { originOf } from "../../app/repositories/origin.js";
import type { Services } from "../../app/services.js";
import { FORGE_KINDS, type ForgeAnswers, saveForge, testForge } from "../../app/setup/connect-forge.js";
import { type DoctorOrder, doctor } from "../../app/setup/doctor.js";
import { type InitResult, init } from "../../app/setup/init.js";
import { clean, makeRoomToClean } from "../../app/state/clean.js";
import { installationSettings } from "../../config/settings-files.js";
import { PullwrightError } from "../../domain/errors.js";
import { plural } from "../../domain/text.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { withProgress } from "../task-progress.js";
import { print, printable, printJson, styleFor } from "../terminal.js";
import { diagnosesView, problemsIn } from "../views/diagnoses.js";

export function runDoctor(options: GlobalOptions & DoctorOrder): Promise<void> {
  if (options.base !== undefined && !options.repo) {
    throw new PullwrightError("usage", "--base names a commit of the repository to check.", "Add --repo.");
  }
  return invoke(options, async ({ services, signal }) => {
    const checks = await withProgress(signal, (watching) => doctor(services, options, watching));
    const problems = problemsIn(checks).length;
    process.exitCode = problems === 0 ? 0 : 1;
    if (options.json) return printJson({ ok: problems === 0, checks });
    print(diagnosesView(checks, styleFor(process.stdout)));
    print(`\n${problems === 0 ? "No problem found." : `${plural(problems, "problem")} to mend.`}`);
    if (!options.repo) print("To check a repository's install and tests too, add --repo DIR.");
  });
}

interface InitOptions extends GlobalOptions, Partial<Omit<ForgeAnswers, "kind">> {
  readonly repo?: string;
  readonly model?: string;
  readonly forge?: ForgeAnswers["kind"];
}

export function runInit(options: InitOptions): Promise<void> {
  const flagged = forgeFromFlags(options);
  const asks = !flagged && !options.json && process.stdin.isTTY && process.stdout.isTTY;
  return invoke(options, async ({ services }) => {
    // Outside a checkout there is only the operator's file to write.
    const origin = await originOf(options.repo ?? ".").catch(() => undefined);
    const repo = options.repo ?? (origin === undefined ? undefined : ".");
    const result = await init(services, { repo, model: options.model });
    if (!options.json) printFindings(result, repo);

    const forge = flagged && (await connect(services, flagged));
    if (options.json) return printJson({ ...result, forge: forge ?? null });
    if (forge) print(diagnosesView(forge.checks, styleFor(process.stdout)));
    if (forge?.saved === false) return print("The forge was not saved. Mend that, and repeat the command.");
    const answers = asks ? await (await import("../forge-prompts.js")).askForForge(services, origin) : flagged;
    if (asks && answers) await saveForge(services, answers);
    print(answers ? connectedView(services, answers) : `Next: pullwright doctor${repo ? " --repo ." : ""}`);
  });
}

function forgeFromFlags(options: InitOptions): ForgeAnswers | undefined {
  const { forge: kind, name, tokenVariable, repositories, webhookSecretVariable } = options;
  if (!kind && (name ?? options.url ?? tokenVariable ?? repositories ?? webhookSecretVariable) !== undefined) {
    throw new PullwrightError("usage", "These options describe a forge.", "Name its kind with --forge.");
  }
  if (!kind) return undefined;
  const url = options.url ?? FORGE_KINDS[kind].url;
  if (!url)
    throw new PullwrightError("usage", `${FORGE_KINDS[kind].title} has no usual address.`, "Give it with --url.");
  return { name: name ?? kind, kind, url, tokenVariable, repositories, webhookSecretVariable };
}

async function connect(services: Services, answers: ForgeAnswers) {
  const checks = await testForge(services, answers);
  const saved = problemsIn(checks).length === 0;
  if (saved) await saveForge(services, answers);
  else process.exitCode = 1;
  return { name: answers.name, saved, checks };
}

function printFindings({ modules, files, model }: InitResult, repo: string | undefined): void {
  for (const { folder, toolchain, test } of modules) {
    print(printable(`Found ${toolchain} in ${folder}: ${test ?? "no test command"}`));
  }
  if (repo && modules.length === 0) print("Found no test command. Set project.test in .pullwright.yml.");
  for (const { path, created } of files) print(`${created ? "Wrote" : "Kept "} ${printable(path)}`);
  if (!model) print("No provider key is set. docs/models.md lists the providers and their variables.");
}

function connectedView({ settingsFile, host, operator }: Services, answers: ForgeAnswers): string {
  const { name, tokenVariable, webhookSecretVariable: secret } = answers;
  const steps = [
    tokenVariable && !host.variables[tokenVariable] && `Set ${tokenVariable} to the token.`,
    secret && !host.variables[secret] && `Set ${secret} to the output of \`openssl rand -hex 32\`.`,
    secret && `On the forge, add a JSON webhook to https://YOUR_HOST/webhooks/${name}, with the secret in ${secret}.`,
    !installationSettings(operator).review.automatic &&
      "To have every pull request reviewed too, set `review: { automatic: true }` in that file.",
    "Start `pullwright serve`, and label an issue `pullwright`. Or, for one issue: pullwright run ISSUE_URL",
  ].filter(Boolean);
  return [`\nSaved ${name} in ${printable(settingsFile)}. Next:`, ...steps.map((step) => `  - ${step}`)].join("\n");
}

export async function runClean(options: GlobalOptions & { readonly olderThan: number }): Promise<void> {
  await makeRoomToClean((await composeMachine({ variables: process.env, configFile: options.config })).home);
  return invoke(options, async ({ services }) => {
    const result = await clean(services, options.olderThan);
    if (options.json) printJson(result);
    else print(`Removed ${plural(result.removed, "folder")}. Runs and their changes are kept.`);
  });
}
