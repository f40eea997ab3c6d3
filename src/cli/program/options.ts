import { type Command, InvalidArgumentError, Option } from "commander";

export const repoOption = (): Option =>
  new Option("--repo <dir-or-url>", "the repository").default(".", "the current folder");
export const modelOption = (): Option => new Option("--model <provider/name>", "such as anthropic/claude-sonnet-5-6");
export const logFormatOption = (): Option =>
  new Option("--log-format <format>", "of the lines on standard error").choices(["text", "json"]).default("text");

export function withModelOptions(command: Command): Command {
  return command
    .addOption(modelOption())
    .option("--budget <usd>", "the most that the run may cost (default: 20)", amount);
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

export const between = (least: number, most: number) => (text: string) => {
  const number = wholeNumber(text);
  if (number < least || number > most) throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
  return number;
};

export function port(text: string): number {
  if (wholeNumber(text) > 65_535) throw new InvalidArgumentError("Give a port up to 65535.");
  return Number(text);
}

export function commaSeparated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(",").flatMap((item) => item.trim() || [])];
}

export function amount(text: string): number {
  const usd = Number(text.replace(/^\$/, ""));
  if (!(usd > 0 && Number.isFinite(usd)))
    throw new InvalidArgumentError("Give a number of dollars above zero, such as 2.50.");
  return usd;
}

export function hash(text: string): string {
  if (!/^[0-9a-f]{64}$/i.test(text.trim())) throw new InvalidArgumentError("Give all 64 digits of the head.");
  return text.trim().toLowerCase();
}

export function time(text: string): number {
  const [, day] = /^(\d{4}-\d\d-\d\d)(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d))?$/.exec(text) ?? [];
  const at = Date.parse(text);
  // Date.parse takes 30 February for a day in March.
  if (day && !Number.isNaN(at) && new Date(day).toISOString().startsWith(day)) return at;
  throw new InvalidArgumentError(
    "Give a day such as 2026-01-31, or a time with its zone such as 2026-01-31T09:00:00Z.",
  );
}
