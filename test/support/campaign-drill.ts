import { join } from "node:path";
import { composeServices } from "../../src/app/compose/compose.js";
import { localDesk } from "../../src/cli/local-campaigns.js";
import { BAD_CODEMOD, estateAgent, filesOf, KINDS, type Kind, kindIn, MIGRATION, migratedFiles } from "./estate.js";
import { startFakeAnthropic } from "./fake-anthropic.js";
import { writeFiles } from "./folders.js";
import type { Gitea, GiteaRepository } from "./gitea.js";

interface Drill {
  readonly home: string;
  /** The first must be plain. */
  readonly kinds: readonly Kind[];
  readonly limits: { readonly pilot: number; readonly wave: number; readonly minSuccessPercent: number };
}

/** What `pullwright campaign` works with, in this process. */
export async function campaignDesk(home: string, variables: Record<string, string> = {}) {
  const services = await composeServices({ variables: { ...process.env, PULLWRIGHT_HOME: home, ...variables } });
  const desk = localDesk({ services, signal: new AbortController().signal, user: "ana" });
  return {
    services,
    desk,
    close: () => services.close(),
    run(file: object | string, options: { dryRun?: boolean } = {}) {
      writeFiles(home, { "campaign.yml": typeof file === "string" ? file : JSON.stringify(file) });
      return desk.start({ path: join(home, "campaign.yml"), ...options });
    },
  };
}

/** One repository of each of `kinds`, in alphabetical order under `acme/PREFIX-*`. */
async function createEstate(gitea: Gitea, kinds: readonly Kind[], prefix = "svc") {
  const estate = [];
  for (const [index, kind] of kinds.entries()) {
    const name = `${prefix}-${String(index + 1).padStart(2, "0")}-${kind}`;
    estate.push({ kind, ...(await gitea.createRepository(filesOf(kind), { name })) });
  }
  return estate;
}

/** Whether Gitea has exactly these files' texts at `commit`. */
async function holds(repository: GiteaRepository, commit: string, files: Record<string, string>): Promise<boolean> {
  for (const [path, text] of Object.entries(files)) {
    const { content } = await repository.api<{ content: string }>("writer", "GET", `/contents/${path}?ref=${commit}`);
    if (atob(content) !== text) return false;
  }
  return true;
}

/**
 * A bad codemod, then the mended campaign, then the same again after one base has
 * moved. Gives every way in which what Gitea holds, or what the campaign reports, is not as it must be.
 */
export async function campaignDrill(gitea: Gitea, { home, kinds, limits }: Drill) {
  const estate = await createEstate(gitea, kinds);
  const model = await startFakeAnthropic(estateAgent);
  const {
    desk,
    run: runFile,
    close,
  } = await campaignDesk(home, {
    ...model.variables,
    GITEA_URL: gitea.url,
    GITEA_TOKEN: gitea.users.bot.token,
  });
  const run = (changes: object = {}) =>
    runFile({ ...MIGRATION, ...limits, repositories: "gitea:acme/svc-*", concurrentRuns: 2, ...changes });
  const pullRequests = () => Promise.all(estate.map((repository) => repository.pullRequests()));
  const heads = async () => (await pullRequests()).map((all) => all.map(({ number, head }) => `${number} ${head.sha}`));

  try {
    const bad = await run({ codemod: BAD_CODEMOD, instructions: undefined });
    const afterBad = { pullRequests: (await pullRequests()).flat().length, requests: model.requests.length };

    const good = await run();
    const wrong: string[] = [];
    for (const [index, opened] of (await pullRequests()).entries()) {
      const repository = estate[index] as (typeof estate)[number];
      const { kind, path, statuses } = repository;
      const { ends } = KINDS[kind];
      const member = good.repositories.find(({ repo }) => repo === `gitea:${path}`);
      const ended = member?.cause ?? member?.status;
      if (ended !== ends) wrong.push(`${path} ended as ${ended}: ${member?.reason}`);
      if (opened.length !== Number(ends === "ready")) wrong.push(`${path} has ${opened.length} pull requests`);
      if (member?.usedAgent !== "agent" in KINDS[kind]) wrong.push(`${path}: the agent's use is not as due`);
      for (const { body, head, html_url } of opened) {
        const [status] = await statuses(head.sha);
        const isProven =
          status?.status === "success" && /Verdict: checked[\s\S]*check fails on base, and passes/.test(body);
        if (!isProven || member?.pullRequest?.url !== html_url) wrong.push(`${html_url} lacks its proof`);
        if (!(await holds(repository, head.sha, migratedFiles(kind)))) wrong.push(`${html_url} lacks the change`);
      }
    }

    const [before, requests] = [await heads(), model.requests.length];
    await estate[0]?.commit("main", { "src/late.sh": 'old_log "late"\n' });
    const again = await run();
    const after = await heads();
    const [first] = estate;
    const late = { ...migratedFiles("plain"), "src/late.sh": 'new_log info "late"\n' };
    if (!first || !(await holds(first, (await first.pullRequest(1)).head.sha, late)))
      wrong.push("The pull request whose base has moved does not hold the new change");
    return {
      estate,
      desk,
      run,
      close,
      bad: { ...bad, ...afterBad },
      good,
      wrong,
      openings: new Map(model.requests.map((request) => [kindIn(request), JSON.stringify(request.body.messages[0])])),
      again: {
        ...again,
        requests: model.requests.length - requests,
        added: after.flat().length - before.flat().length,
        updated: estate.flatMap(({ path }, index) => (String(before[index]) === String(after[index]) ? [] : path)),
      },
    };
  } finally {
    await model.close();
  }
}
