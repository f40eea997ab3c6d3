import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { openSqliteStore } from "../src/store/sqlite.js";
import { openPage, startBrowser } from "../test/support/browser.js";
import { makeFolder, removeFolder } from "../test/support/folders.js";
import { onForge, storeHistory } from "../test/support/history.js";
import { startUi } from "../test/support/served.js";
import { type Figure, median } from "./figure.js";
import { longRun, madeUpHistory } from "./made-up-history.js";

const ROUNDS = 7;
const REPOS = Array.from({ length: 50 }, (_, index) => `acme/service-${index}`);
const LONG_RUN = "1000";

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function medianMs(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await timed(work));
  return median(times);
}

async function read(url: string): Promise<Buffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return Buffer.from(await response.arrayBuffer());
}

/** Takes the number of runs. All fall in the last 30 days, so that every overview covers them all. */
export default async function dashboard([runs = "100000"]: readonly string[]): Promise<Figure[]> {
  const home = makeFolder();
  try {
    const file = join(home, "pullwright.db");
    await storeHistory(file, madeUpHistory(Number(runs), 29, REPOS));
    await storeHistory(file, [longRun(LONG_RUN, 1000, "acme/service-0")]);
    const store = await openSqliteStore(file);
    const derivedMs = await timed(() => store.facts.catchUp());
    await store.close();

    const startedAt = performance.now();
    const server = await startUi({ home });
    const startMs = performance.now() - startedAt;
    try {
      return [
        ...(await answers(`${server.url}/api/v1`, file, Number(runs) + 1)),
        await opening(server.url),
        { name: "Start of `ui`", value: startMs, unit: "ms" },
        { name: "Its peak memory", value: peakMegabytes(server.pid), unit: "MB" },
        { name: "Deriving every run's facts, once after an upgrade", value: derivedMs / 1000, unit: "s" },
      ];
    } finally {
      await server.stop();
    }
  } finally {
    removeFolder(home);
  }
}

async function answers(api: string, file: string, stored: number): Promise<Figure[]> {
  await read(`${api}/auth/session`);
  const firstMs = await timed(() => read(`${api}/overview`));
  const { total } = JSON.parse(String(await read(`${api}/overview`))) as {
    total: { tickets: number; reviews: number };
  };
  if (total.tickets + total.reviews !== stored) throw new Error(`The overview does not cover all ${stored} runs.`);

  const database = new Sqlite(file, { readonly: true });
  const bare = database.prepare("select repo, count(*), sum(cost_usd) from runs group by repo");
  const bareMs = await medianMs(async () => bare.all());
  database.close();
  const figure = (name: string, value: number): Figure => ({
    name,
    value,
    unit: "ms",
    target: { atMost: 200 },
    peer: `${(value / bareMs).toFixed(2)} times one bare SQL sum by repository, ${bareMs.toFixed(0)} ms`,
  });

  const paths = {
    "The overview": "/overview",
    "The overview of a year": "/overview?days=364",
    "The list": "/runs",
    "The list of one repository": `/runs?repo=${onForge("acme/service-0").repo}`,
    "The inbox": "/runs?kind=fix&phase=needs_approval,needs_answer,blocked",
    "A search that finds nothing": "/runs?search=nowhere",
  };
  const figures = [figure("The first overview after a start", firstMs)];
  for (const [name, path] of Object.entries(paths)) figures.push(figure(name, await medianMs(() => read(api + path))));
  return figures;
}

/** From asking for the address until the timeline is painted, each time with nothing cached. */
async function opening(url: string): Promise<Figure> {
  const story = await read(`${url}/api/v1/runs/${LONG_RUN}/story`);
  const bare = createServer((_, response) => response.setHeader("content-type", "text/plain").end(story));
  await once(bare.listen(0, "127.0.0.1"), "listening");
  const browser = await startBrowser();
  async function open(address: string, selector: string): Promise<number> {
    const times: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      const { page } = await openPage(browser);
      await page.goto(address, { waitUntil: "commit" });
      times.push(await page.evaluate<number>(paintedWith(selector)));
      await page.close();
    }
    return median(times);
  }
  try {
    const value = await open(`${url}/runs/${LONG_RUN}`, ".timeline .step");
    const bareMs = await open(`http://127.0.0.1:${(bare.address() as AddressInfo).port}`, "pre");
    const peer = `${(value / bareMs).toFixed(1)} times its data shown as plain text, ${bareMs.toFixed(0)} ms`;
    return { name: "A 1,000-step run opens in Chromium", value, unit: "ms", target: { atMost: 1000 }, peer };
  } finally {
    await browser.close();
    bare.close();
  }
}

const paintedWith = (selector: string): string => `new Promise((resolve) => {
  const look = () => requestAnimationFrame(document.querySelector("${selector}") ? () => resolve(performance.now()) : look);
  look();
})`;

function peakMegabytes(pid: number | undefined): number {
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}
