import { execFileSync } from "node:child_process";
import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

/** The Chromium on PATH, which calls no service of its own. `args` are further flags. */
export function startBrowser(...args: string[]): Promise<Browser> {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", ...args] });
}

/** A page in a profile of its own, with every error of its console and every address that it has asked for. */
export async function openPage(browser: Browser, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: "reduce", ...options });
  page.setDefaultTimeout(120_000);
  const errors: string[] = [];
  const requests: string[] = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("request", (request) => requests.push(request.url()));
  return { page, errors, requests };
}

export const whenLoaded = async (page: Page): Promise<void> => {
  await page.waitForSelector("main h1");
  await page.waitForSelector(".skeleton, [aria-busy=true]", { state: "detached" });
};

/** What axe finds that is serious or critical, and whether the page is wider than its window. */
export async function flawsOf(page: Page): Promise<string[]> {
  await whenLoaded(page);
  await page.evaluate(`window.axe ? 0 : (() => { ${axe.source} })()`);
  const violations = await page.evaluate<axe.Result[]>(
    'axe.run({ resultTypes: ["violations"], preload: false }).then((results) => results.violations)',
  );
  const overflows = await page.evaluate<boolean>("document.documentElement.scrollWidth > innerWidth");
  return [
    ...violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes }) => `${id} at ${page.url()}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`),
    ...(overflows ? [`${page.url()} scrolls sideways`] : []),
  ];
}
