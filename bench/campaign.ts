import { campaignDrill } from "../test/support/campaign-drill.js";
import { KINDS, type Kind } from "../test/support/estate.js";
import { makeFolder, removeFolder } from "../test/support/folders.js";
import { startGitea } from "../test/support/gitea.js";
import type { Figure } from "./figure.js";

const LIMITS = { pilot: 5, wave: 8, minSuccessPercent: 70 };
const ESTATE = [
  "plain plain done missed plain plain",
  "broken plain puzzling plain missed plain untested plain",
  "plain done futile plain broken plain odd plain missed",
  "plain done broken plain puzzling plain plain",
].flatMap((wave) => wave.split(" ") as Kind[]);

/** A campaign over 30 repositories on a real Gitea, with a scripted model. */
export default async function campaign(): Promise<Figure[]> {
  const [gitea, home] = [await startGitea(), makeFolder()];
  try {
    const { bad, good, wrong, again, close } = await campaignDrill(gitea, { home, kinds: ESTATE, limits: LIMITS });
    await close();
    for (const line of wrong) console.error(line);
    const atMost = (name: string, value: number, most = 0): Figure => ({
      name,
      value,
      unit: "",
      target: { atMost: most },
    });
    const atLeast = (name: string, value: number, least: number): Figure => ({
      name,
      value,
      unit: "",
      target: { atLeast: least },
    });
    const due = (ending: string): number => ESTATE.filter((kind) => KINDS[kind].ends === ending).length;
    return [
      atLeast("Bad codemod: halted", Number(bad.status === "halted"), 1),
      atMost(
        "Bad codemod: repositories tried",
        ESTATE.length - bad.counts.pending - bad.counts.unchanged,
        LIMITS.pilot,
      ),
      atMost("Bad codemod: pull requests", bad.pullRequests),
      atLeast(`Pull requests, in ${ESTATE.length} repositories`, good.counts.ready, due("ready")),
      {
        name: "Of those, with the agent's help",
        value: good.repositories.filter((each) => each.usedAgent && each.pullRequest).length,
        unit: "",
      },
      atLeast("Nothing to change", good.counts.unchanged, due("unchanged")),
      ...good.causes.map(({ cause, count }) => atMost(`Failed as ${cause}`, count, due(cause))),
      atMost("Wrong endings, pull requests, changes, proofs and calls of the agent", wrong.length),
      atMost("Run again after one base moved: pull requests updated", again.updated.length, 1),
      atMost("Run again: pull requests added", again.added),
      atMost("Run again: model requests", again.requests),
    ];
  } finally {
    await gitea.stop();
    removeFolder(home);
  }
}
