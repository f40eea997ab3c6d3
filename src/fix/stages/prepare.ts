import type { JournalEvent } from "../../domain/journal.js";
import type { ModuleReadiness } from "../../domain/proof.js";
import type { Ticket } from "../../domain/ticket.js";
import type { Project } from "../../toolchains/project.js";
import type { Module } from "../../toolchains/toolchain.js";
import { objectionEvents } from "../admission.js";
import { survey } from "../campaign/survey.js";
import { submitCodemod } from "../campaign/without-agent.js";
import type { FixContext } from "../context.js";
import { block } from "../endings.js";
import { reproduce } from "../reproduction.js";

const MOST_MODULES_TRIED = 5;
const OR_A_DRAFT = "Or pass --draft for a change that is marked unproven.";
const NAME_A_COMMAND =
  "Name the test command in AGENTS.md, or commit a .pullwright.yml with:\n  project:\n    test: YOUR COMMAND";

/** Sees that tests run, and that a failure which the ticket names is real, before the strong model is asked. */
export async function prepare(context: FixContext, signal: AbortSignal): Promise<JournalEvent[]> {
  const { held } = context;
  const { ticket, request } = held.run;
  const surveyed = await survey(context, signal);
  if (surveyed) return surveyed;
  // The index is made ready while the tests run. If that fails, whoever needs it tries again and says so.
  context.codebase().catch(() => {});
  const modules = await checkModules(context, signal);
  const events: JournalEvent[] = [{ type: "modules_checked", modules }];
  if (!modules.some(isReady)) {
    const cause = modules.some(({ status }) => status === "blocked") ? "environment" : "no_tests";
    if (!request.draft)
      return [
        ...events,
        ...block(held, cause, request.campaign ? blockerOf(modules) : `${blockerOf(modules)}\n${OR_A_DRAFT}`),
      ];
    events.push({ type: "warning_raised", text: "No tests run on the base, so this draft may stay unproven." });
  }
  const submitted = await submitCodemod(context, signal);
  if (submitted) return [...events, ...submitted];
  const reproduced = await reproduce(ticket, await context.base(), signal);
  if (reproduced && "cause" in reproduced) return [...events, ...objectionEvents(context, reproduced)];
  return [...events, ...(reproduced ? [reproduced] : []), { type: "stage_entered", stage: "work" }];
}

const isReady = ({ status }: ModuleReadiness): boolean => status === "ready";

/** One working module is enough. The others are installed when a plan names them, so a broken one blocks nothing else. */
async function checkModules(context: FixContext, signal: AbortSignal): Promise<ModuleReadiness[]> {
  const { held } = context;
  const { project, prover } = await context.base();
  const checked: ModuleReadiness[] = [];
  for (const module of likeliestModules(project, held.run.ticket).slice(0, MOST_MODULES_TRIED)) {
    checked.push(...(await prover.precheck({ modules: [module], signal, onProgress: held.announce })).modules);
    if (checked.some(isReady)) break;
  }
  return checked;
}

/** Those that the ticket points to come first, then the outermost. */
function likeliestModules(project: Project, ticket: Ticket): Module[] {
  const text = [ticket.title, ticket.body, ...ticket.allowedPaths].join("\n");
  const rank = ({ folder, tests }: Module): number =>
    (tests ? 0 : 1000) + (folder === "." ? 0 : folder.split("/").length - (text.includes(folder) ? 100 : 0));
  return project.modules.toSorted((first, second) => rank(first) - rank(second));
}

function blockerOf(checked: readonly ModuleReadiness[]): string {
  if (checked.length === 0) return `No tests were found, so no change could be proven.\n${NAME_A_COMMAND}`;
  const lines = checked.map(({ folder, detail, cure }) =>
    [folder === "." ? detail : `${folder}: ${detail}`, cure].filter(Boolean).join("\n"),
  );
  return ["The tests do not run on the untouched base, so no change could be proven.", ...lines].join("\n");
}
