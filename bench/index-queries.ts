import { closeSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import type { LexicalView } from "../src/codebase/index/lexical-view.js";
import { type Figure, median } from "./figure.js";
import { kept, kernel, warmHome } from "./index-corpus.js";
import { type Cost, costOfPullwright, cpuMsOf, describeCost, ripgrep, withIndexes } from "./index-cost.js";

const RARE = "tcp_rcv_established";
const COMMON = "kmalloc";
const TICKET = "tcp_rcv_established drops a segment on the fast path when the receive window is zero";
const TICKETS = 20;
const TICKET_TERMS = 100;
const ROUNDS = 7;

function medianCost(costs: readonly Cost[]): Cost {
  const of = (key: "cpuSeconds" | "wallSeconds" | "peakMegabytes") => median(costs.map((cost) => cost[key]));
  const output = costs[0]?.output ?? "";
  return { cpuSeconds: of("cpuSeconds"), wallSeconds: of("wallSeconds"), peakMegabytes: of("peakMegabytes"), output };
}

export async function queryFigures(): Promise<Figure[]> {
  const [repo, home] = [await kernel(), await warmHome()];
  return withIndexes(home, repo, async ({ codebases, repository, commit }) => {
    const { files } = await codebases.open({ repository, commit });
    return [
      ...(await identifierFigures("A rare identifier", RARE, 200, files, repo)),
      ...(await identifierFigures("A common identifier", COMMON, 5, files, repo)),
      ...(await ticketFigures(files, repo, join(home, "index"))),
    ];
  });
}

export async function searchFigures(): Promise<Figure[]> {
  const [repo, home] = [await kernel(), await warmHome()];
  const pairs = Array.from({ length: ROUNDS }, () => ({
    ours: costOfPullwright(["search", TICKET], repo, home),
    peer: ripgrep(RARE, repo),
  }));
  const [ours, peer] = [medianCost(pairs.map((pair) => pair.ours)), medianCost(pairs.map((pair) => pair.peer))];
  const name = `A whole search process against one pass of ripgrep (${describeCost(ours)})`;
  return [
    { name, value: ours.cpuSeconds / peer.cpuSeconds, unit: "x", target: { atMost: 1 }, peer: describeCost(peer) },
  ];
}

/** Finds every line that holds the word: in the files that ripgrep reads, and again in git's compressed objects. */
async function identifierFigures(name: string, word: string, atLeast: number, files: LexicalView, repo: string) {
  const peer = medianCost(Array.from({ length: 3 }, () => ripgrep(word, repo)));
  const expected = peer.output.split("\n").length - 1;
  const timeWith = async (linesIn: (path: string) => number | Promise<number>, rounds: number) => {
    const search = async () => {
      const counts = await Promise.all(files.filesWith(word).map(({ path }) => linesIn(path)));
      const lines = counts.reduce((sum, count) => sum + count, 0);
      if (lines !== expected) throw new Error(`The index finds ${word} on ${lines} lines, ripgrep on ${expected}.`);
    };
    await search();
    return cpuMsOf(search, rounds);
  };
  const scratch = Buffer.allocUnsafe(2 ** 25);
  const onDisk = await timeWith((path) => linesWith(word, readInto(scratch, `${repo}/${path}`)), 20);
  const inGit = await timeWith(async (path) => linesWith(word, (await files.read(path)) ?? Buffer.of()), 3);
  const figure = (label: string, ms: number) => ({
    name: `${label} (${ms.toFixed(1)} ms)`,
    value: (1000 * peer.cpuSeconds) / ms,
    unit: "x",
  });
  return [
    {
      ...figure(`${name}, all ${expected} lines, against ripgrep`, onDisk),
      target: { atLeast },
      peer: describeCost(peer),
    },
    figure("The same without a checkout, from git's objects", inGit),
  ];
}

function readInto(scratch: Buffer, path: string): Buffer {
  const file = openSync(path, "r");
  const size = readSync(file, scratch);
  closeSync(file);
  return scratch.subarray(0, size);
}

function linesWith(word: string, content: Buffer): number {
  const inWord = (at: number) => /\w/.test(String.fromCharCode(content[at] ?? 0));
  const lineStarts = new Set<number>();
  for (let at = content.indexOf(word); at >= 0; at = content.indexOf(word, at + 1)) {
    if (!inWord(at - 1) && !inWord(at + word.length)) lineStarts.add(content.lastIndexOf(0x0a, at));
  }
  return lineStarts.size;
}

/** The targets are for a warm page cache, and some machines empty theirs within minutes. */
function bringIntoMemory(folder: string): void {
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }))
    if (entry.isFile()) readFileSync(join(entry.parentPath, entry.name));
}

async function ticketFigures(files: LexicalView, repo: string, indexFolder: string): Promise<Figure[]> {
  const [tickets, earlier] = [ticketsOf(files, repo, 0), ticketsOf(files, repo, 1)];
  const peerFolder = await kept("fts5", (folder) => fillFts5(folder, files, repo));
  bringIntoMemory(peerFolder);
  const database = new Sqlite(join(peerFolder, "words.db"));
  const query = database.prepare("select rowid from words where words match ? order by rank limit 20");
  const peer = await cpuMsOf((round) => query.all(tickets[round]?.map((word) => `"${word}"`).join(" OR ")), TICKETS);
  database.close();
  const rank = (words: readonly string[]) => files.rank(new Map(words.map((word) => [word, 1])), { limit: 20 });
  bringIntoMemory(indexFolder);
  // As in a service that has had other tickets: the code is compiled, and the commonest words are counted.
  for (const words of [...earlier, ...earlier]) rank(words);
  const times: number[] = [];
  for (const words of tickets) {
    const before = process.cpuUsage();
    rank(words);
    const { user, system } = process.cpuUsage(before);
    times.push((user + system) / 1000);
  }
  const mean = times.reduce((sum, ms) => sum + ms) / times.length;
  const p95 = times.toSorted((a, b) => a - b)[Math.ceil(0.95 * times.length) - 1] ?? Number.NaN;
  const name = `A ticket of ${TICKET_TERMS} terms against FTS5 (${mean.toFixed(1)} ms)`;
  return [
    { name, value: peer / mean, unit: "x", target: { atLeast: 100 }, peer: `${peer.toFixed(0)} ms` },
    { name: "Its p95", value: p95, unit: "ms", target: { atMost: 25 } },
  ];
}

/** The first distinct words of pages from all over the documentation, stop words included. */
function ticketsOf(files: LexicalView, repo: string, offset: number): string[][] {
  const passages = [...files.paths()]
    .filter((path) => /^Documentation\/(?!translations).*\.rst$/.test(path))
    .map((path) => [
      ...new Set(
        readFileSync(join(repo, path), "utf8")
          .toLowerCase()
          .match(/\b[a-z]{2,}\b/g),
      ),
    ])
    .filter((words) => words.length >= TICKET_TERMS);
  const stride = Math.floor(passages.length / TICKETS);
  return Array.from(
    { length: TICKETS },
    (_, ticket) => passages[ticket * stride + offset]?.slice(0, TICKET_TERMS) ?? [],
  );
}

function fillFts5(folder: string, files: LexicalView, repo: string): void {
  const database = new Sqlite(join(folder, "words.db"));
  database.exec("pragma journal_mode = off; create virtual table words using fts5(text, content = ''); begin");
  database.exec("insert into words (words, rank) values ('hashsize', 67108864)");
  const insert = database.prepare("insert into words (text) values (cast(? as text))");
  for (const path of files.paths()) if (files.file(path)?.length) insert.run(readFileSync(join(repo, path)));
  database.exec("insert into words (words) values ('optimize'); commit");
  database.close();
}
