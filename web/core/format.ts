const LOCALE = "en-US";

export const count = (value: number, digits = 0): string =>
  value.toLocaleString(LOCALE, { maximumFractionDigits: digits });

export const counted = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export const compact = (value: number): string =>
  value.toLocaleString(LOCALE, { notation: "compact", maximumFractionDigits: 1 }).replace("K", "k");

/** A step can cost less than a cent, and must not look free. */
export function dollars(usd: number): string {
  if (usd >= 1000) return `$${count(usd)}`;
  if (usd > 0 && usd < 0.0005) return "<$0.001";
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;
}

/** Never rounds to 0% or 100% what is neither. */
export function percent(value: number): string {
  if (value > 0 && value < 0.05) return "<0.1%";
  if (value > 99.9 && value < 100) return ">99.9%";
  return `${count(value, value < 10 || value > 99 ? 1 : 0)}%`;
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  const units = [
    ["s", 1000, 60],
    ["min", 60_000, 90],
    ["h", 3_600_000, 72],
  ] as const;
  const [unit, size] = units.find(([, each, most]) => ms / each < most) ?? (["d", 86_400_000] as const);
  return `${count(ms / size, ms / size < 10 ? 1 : 0)} ${unit}`;
}

export const day = (time: number): string =>
  new Date(time).toLocaleDateString(LOCALE, { month: "short", day: "numeric" });

export const moment = (time: number): string =>
  new Date(time).toLocaleString(LOCALE, { dateStyle: "medium", timeStyle: "medium" });

export function ago(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  if (minutes < 300 * 24 * 60) return day(time);
  return new Date(time).toLocaleDateString(LOCALE, { dateStyle: "medium" });
}

/** The end of a path or URL, which is how people name a repository. */
export const repoName = (repo: string): string =>
  repo
    .replace(/\/?\.git\/?$/, "")
    .split(/[/:]/)
    .filter((part) => part !== "" && part !== "_git")
    .slice(-2)
    .join("/");

/** `api_misuse` as `Api misuse`. */
export const sentence = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");

export const sum = <Item>(items: readonly Item[], of: (item: Item) => number): number =>
  items.reduce((total, item) => total + of(item), 0);
