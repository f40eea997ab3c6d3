import { fleetDrill } from "../test/support/fleet-drill.js";
import { startGitea } from "../test/support/gitea.js";
import type { Figure } from "./figure.js";

/** Takes the number of tickets and of killed workers. A ticket that gets no pull request ends the drill with an error. */
export default async function fleetFaults([count = "100", kills = "6"]: readonly string[]): Promise<Figure[]> {
  const gitea = await startGitea();
  try {
    const say = (text: string): void => console.error(`${new Date().toISOString()} ${text}`);
    const drill = await fleetDrill(gitea, { tickets: Number(count), kills: Number(kills), say });
    const { faults, takenOver } = drill;
    const some = (name: string, value: number, atLeast = 1): Figure => ({ name, value, unit: "", target: { atLeast } });
    const none = (name: string, value: number): Figure => ({ name, value, unit: "", target: { atMost: 0 } });
    return [
      ...[...new Set(faults)].map((name) => some(name, faults.filter((each) => each === name).length)),
      some("Runs that a killed worker held", takenOver.killed),
      some("Runs taken from the frozen worker", takenOver.frozen),
      some("Tickets told of their pull request, whose head is the proven commit", drill.delivered, Number(count)),
      ...Object.entries(drill.duplicates).map(([name, value]) => none(`Duplicate ${name}`, value)),
      none("Processes that ended by themselves", drill.crashes),
    ];
  } finally {
    await gitea.stop();
  }
}
