import type { Log } from "../app/telemetry/observer.js";
import { printable } from "./terminal.js";

export type LogFormat = "text" | "json";

/** One line each, so that a ticket's text cannot pass for a line of the log. What has no level is a trouble. */
export function createLog(format: LogFormat = "text"): Log {
  return (text, fields) => {
    const [time, message] = [new Date().toISOString(), printable(text).trim().replaceAll("\n", " ")];
    const line = format === "json" ? JSON.stringify({ time, level: "warn", ...fields, message }) : `${time} ${message}`;
    process.stderr.write(`${line}\n`);
  };
}
