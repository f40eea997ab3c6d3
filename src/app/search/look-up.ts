import { posix, relative, resolve } from "node:path";
import { readOrigins } from "../../codebase/file-origin.js";
import { fileReport } from "../../codebase/reports/file-report.js";
import { symbolReport } from "../../codebase/reports/symbol-report.js";
import { PullwrightError } from "../../domain/errors.js";
import { oneLine } from "../../domain/text.js";
import { settingsAt } from "../repositories/repository-settings.js";
import type { Services } from "../services.js";
import { type SearchOrder, type SearchWatching, withCodebase } from "./search.js";

type LookUpOrder = Omit<SearchOrder, "limit">;

const LONGEST_NAME = 300;

/** What the agent's `find_symbol` answers. */
export function lookUpSymbol(services: Services, order: LookUpOrder, watching: SearchWatching) {
  if (order.text.trim() === "" || order.text.length > LONGEST_NAME) {
    const problem = `A name has between 1 and ${LONGEST_NAME} characters.`;
    throw new PullwrightError("usage", problem, "For a longer text, leave out --symbol.");
  }
  return withCodebase(services, order, watching, (codebase) => symbolReport(codebase, order.text));
}

/** What the agent's `file_info` answers. */
export function lookUpFile(services: Services, order: LookUpOrder, watching: SearchWatching) {
  return withCodebase(services, order, watching, async (codebase, repository, baseCommit) => {
    const fromRoot = posix.normalize(order.text);
    const fromHere = repository.workingTree ? [relative(repository.location, resolve(order.text))] : [];
    const path = [fromRoot, ...fromHere].find((each) => codebase.files.file(each));
    if (path === undefined) {
      const cure = "Give its path from the repository's root, or leave out --file to search for it.";
      throw new PullwrightError("usage", `The repository has no file ${oneLine(fromRoot, LONGEST_NAME)}.`, cure);
    }
    const tree = await repository.tree(baseCommit);
    const settings = await settingsAt(services, repository.location, tree);
    const { projects } = await services.sandboxedFor(settings, tree);
    const spec = { repository, baseCommit, settings: settings.project, trust: "trusted", onNotice() {} } as const;
    return fileReport(codebase, path, { project: await projects.load(spec), originOf: await readOrigins(tree) });
  });
}
