import { onTestFinished } from "vitest";
import { composeServices } from "../../src/app/compose/compose.js";
import { driveFix } from "../../src/app/runs/drive-fix.js";
import { runRecord } from "../../src/app/runs/run-record.js";
import { findOrCreateFix } from "../../src/app/runs/start-fix.js";
import { parseTicket } from "../../src/fix/tickets/written.js";
import { type Files, temporaryFolder, writeFiles } from "./folders.js";
import { createRepository } from "./repositories.js";
import { TICKET } from "./scripted-fix.js";

/** A run on a local repository, driven by hand in this process. */
export async function localRun(files: Files, settings: object, variables: Record<string, string>, wishes = {}) {
  const { folder, git } = createRepository(files);
  const home = temporaryFolder();
  writeFiles(home, { "config.yml": JSON.stringify(settings) });
  const services = await composeServices({ variables: { ...process.env, ...variables, PULLWRIGHT_HOME: home } });
  onTestFinished(() => services.close());
  const ticket = parseTicket(Buffer.from(TICKET), { name: "The ticket", source: "issue" });
  const request = { repo: folder, requestedBy: "writer", ...wishes };
  const { run } = await findOrCreateFix(services, { ticket, request, again: false });
  const observer = { onEntry() {}, onAnnouncement() {} };
  return {
    services,
    run,
    git,
    drive: () => driveFix(services, run.id, { observer, signal: new AbortController().signal, overrides: {} }),
    record: () => runRecord(services, run.id),
    entries: () => services.store.journals.read(run.id),
  };
}
