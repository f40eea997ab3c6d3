import * as prompts from "@clack/prompts";
import type { Services } from "../app/services.js";
import { FORGE_KINDS, type ForgeAnswers, PROBLEM_WITH, testForge } from "../app/setup/connect-forge.js";
import type { Diagnosis } from "../domain/diagnosis.js";
import { Interrupted } from "./failure.js";
import { styleFor } from "./terminal.js";
import { diagnosesView, problemsIn } from "./views/diagnoses.js";

type Kind = ForgeAnswers["kind"];

async function answerTo<Answer>(question: Promise<Answer>): Promise<Exclude<Answer, symbol>> {
  const answer = await question;
  if (prompts.isCancel(answer)) throw new Interrupted(130, "Cancelled. No forge was saved.");
  return answer as Exclude<Answer, symbol>;
}

async function ask(message: string, initialValue = "", problemWith?: (text: string) => string | undefined) {
  const validate = (text = ""): string | undefined => problemWith?.(text.trim());
  return (await answerTo(prompts.text({ message, initialValue, validate }))).trim();
}

function choose<Choice extends string>(message: string, labels: Readonly<Record<Choice, string>>, initial?: Choice) {
  const options = Object.entries<string>(labels).map(([value, label]) => ({ value, label }));
  return answerTo(prompts.select<string>({ message, options, initialValue: initial })) as Promise<Choice>;
}

/** Walks through connecting a forge until its test passes or the person settles it. Undefined means save nothing. */
export async function askForForge(services: Services, origin: string | undefined): Promise<ForgeAnswers | undefined> {
  const first = services.connections.forgeNames.length === 0;
  const message = "Connect a forge, so that runs open pull requests?";
  if (!(await answerTo(prompts.confirm({ message, initialValue: first })))) return undefined;
  for (let earlier: Partial<ForgeAnswers> = guessFrom(origin); ; ) {
    const answers = await askAbout(earlier);
    const checks = await test(services, answers);
    prompts.log.message(diagnosesView(checks, styleFor(process.stdout)));
    if (problemsIn(checks).length === 0) return answers;
    const next = await choose("It does not work yet.", {
      again: "Change the answers",
      save: "Save them all the same",
      leave: "Save nothing",
    });
    if (next !== "again") return next === "save" ? answers : undefined;
    earlier = answers;
  }
}

function guessFrom(origin = ""): Partial<ForgeAnswers> {
  const [, scheme, host, path] =
    /^(?:(https?):\/\/|(?:ssh:\/\/)?[\w.-]+@)([^/:]+(?::\d+(?=\/))?)[/:](.+)$/.exec(origin) ?? [];
  if (!host || !path) return {};
  const kind = (Object.keys(FORGE_KINDS) as Kind[]).find((name) => host.includes(name));
  // Azure's addresses do not split into a host and a path.
  if (kind === "azure") return { kind };
  const url = scheme ? `${scheme}://${host}` : `https://${host.replace(/:\d+$/, "")}`;
  return { kind, url, repositories: [path.replace(/(?:\.git)?\/?$/, "")] };
}

async function askAbout(earlier: Partial<ForgeAnswers>): Promise<ForgeAnswers> {
  const titles = Object.fromEntries(Object.entries(FORGE_KINDS).map(([kind, { title }]) => [kind, title]));
  const kind = await choose("Which kind?", titles as Record<Kind, string>, earlier.kind);
  const usual = FORGE_KINDS[kind];
  const same = kind === earlier.kind ? earlier : {};
  const address = kind === "azure" ? "Its address, with the organisation" : "Its address";
  const url = await ask(address, earlier.url ?? usual.url, PROBLEM_WITH.url);
  const name = await ask("A name for it in the settings", same.name ?? kind, PROBLEM_WITH.name);
  const tokenVariable = await ask(
    "The environment variable that holds the agent's token",
    same.tokenVariable ?? usual.tokenVariable,
    PROBLEM_WITH.variable,
  );
  const listed = await ask("The repositories to serve, such as acme/shop, acme/site", earlier.repositories?.join(", "));
  const repositories = listed.split(",").flatMap((path) => path.trim() || []);
  const message = "Will it send webhooks to this machine? Without them, the service polls.";
  const hooked = await answerTo(prompts.confirm({ message, initialValue: Boolean(earlier.webhookSecretVariable) }));
  const webhookSecretVariable = hooked
    ? await ask(
        "The environment variable that holds the webhook's secret",
        same.webhookSecretVariable ?? `${kind.toUpperCase()}_WEBHOOK_SECRET`,
        PROBLEM_WITH.variable,
      )
    : undefined;
  return { name, kind, url, tokenVariable, ...(repositories.length > 0 && { repositories }), webhookSecretVariable };
}

async function test(services: Services, answers: ForgeAnswers): Promise<readonly Diagnosis[]> {
  const { tokenVariable = "" } = answers;
  const message = `${tokenVariable} is not set. Paste the token for this test; it is not stored.`;
  const token = services.host.variables[tokenVariable] || (await answerTo(prompts.password({ message })));
  prompts.log.step(`Testing ${answers.url}`);
  return testForge(services, answers, { [tokenVariable]: token });
}
