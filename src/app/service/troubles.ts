import { isFleet } from "../fleet-mode.js";
import type { Services } from "../services.js";

const QUIET_MS = 30_000;

/** Redacts. In a fleet it also drops repeats: while a server is down, every loop finds that out at every tick. */
export function troubleLog(services: Services, log: (text: string) => void): (text: string) => void {
  const said = new Set<string>();
  let quietUntil = 0;
  return (text) => {
    if (Date.now() >= quietUntil || !isFleet(services)) {
      said.clear();
      quietUntil = Date.now() + QUIET_MS;
    }
    if (!said.has(text)) log(services.redactor.text(text));
    said.add(text);
  };
}
