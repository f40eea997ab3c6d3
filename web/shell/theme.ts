import { saved } from "../core/saved.js";

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

const choice = saved("localStorage", "theme");

export const savedTheme = (): Theme => THEMES.find((theme) => theme === choice.get()) ?? "system";

export function applyTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  choice.set(theme === "system" ? undefined : theme);
}
