import { fleetDrill } from "../test/support/fleet-drill.js";
import { startGitea } from "../test/support/gitea.js";
import type { Figure } from "./figure.js";

/** Takes the number of tickets and of killed workers. A fault that meets no run, or a ticket with no pull request, is an error. */
export default async function fleetFaults([count = "100", kills = "6"]: readonly string[]): Promise<Figure[]> {
  const gitea = await startGitea();
  try {
    const say = (text: string): void => console.error(`${new Date().toISOString()} ${text}`);
    const drill = await fleetDrill(gitea, { tickets: Number(count), kills: Number(kills), say });
    const { faults, takenOver } = drill;
    const met = (name: string, value: number, unit = ""): Figure => ({ name, value, unit });
    const none = (name: string, value: number): Figure => ({ name, value, unit: "", target: { atMost: 0 } });
    return [
      ...[...new Set(faults)].map((name) => met(name, faults.filter((each) => each === name).length)),
      met("Runs that a killed worker held", takenOver.killed),
      met("Runs that others published while their worker was frozen", takenOver.frozen),
      met("It was frozen for", drill.frozenSeconds, "s"),
      {
        ...met("Tickets told that their pull request is ready, whose head is the proven commit", drill.delivered),
        target: { atLeast: Number(count) },
      },
      ...Object.entries(drill.duplicates).map(([name, value]) => none(`Duplicate ${name}`, value)),
      none("Processes that ended by themselves", drill.crashes),
    ];
  } finally {
    await gitea.stop();
  }
}
