import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { CodebaseSpec } from "../src/codebase/codebase.js";
import { makeFolder, removeFolder } from "../test/support/folders.js";
import type { Figure } from "./figure.js";
import { fromDebian, kernel } from "./index-corpus.js";
import {
  bytesIn,
  costOf,
  costOfPullwright,
  cpuMsOf,
  describeCost,
  type Opened,
  ripgrep,
  withIndexes,
} from "./index-cost.js";

/** Enough for segments to be merged on the way. */
const UPDATES = 12;
const FILES_PER_UPDATE = 20;

export function wordFigures(): Promise<Figure[]> {
  return inNewHome(async (home, repo) => {
    const peer = costOf([fromDebian("codesearch", "/usr/bin/cindex"), repo], repo, {
      CSEARCHINDEX: join(home, "peer"),
    });
    const build = costOfPullwright(["index", "--no-symbols"], repo, home);
    const size = sizeFigure("The words' index against the source", home, repo, 12);
    const update = await withIndexes(home, repo, (opened) => updateSeconds(opened, "on_demand"));
    return [
      {
        name: `Indexing words against cindex (${describeCost(build)})`,
        value: build.cpuSeconds / peer.cpuSeconds,
        unit: "x",
        target: { atMost: 1.5 },
        peer: describeCost(peer),
      },
      { name: "Its peak memory", value: build.peakMegabytes, unit: "MB", target: { atMost: 1000 } },
      size,
      { name: "A 20-file update of words", value: update, unit: "s", target: { atMost: 0.5 } },
    ];
  });
}

export function symbolFigures(): Promise<Figure[]> {
  return inNewHome(async (home, repo) => {
    const ctags = fromDebian("universal-ctags", "/usr/bin/ctags-universal");
    const peer = costOf([ctags, "-R", "-f", join(home, "peer")], repo);
    const build = costOfPullwright(["index"], repo, home);
    const size = sizeFigure("The index with symbols against the source", home, repo, 20);
    const update = await withIndexes(home, repo, (opened) => updateSeconds(opened, "now"));
    return [
      {
        name: `Indexing words and symbols against ctags -R (${describeCost(build)})`,
        value: build.cpuSeconds / peer.cpuSeconds,
        unit: "x",
        target: { atMost: 3.5 },
        peer: describeCost(peer),
      },
      size,
      { name: "A 20-file update of words and symbols", value: update, unit: "s", target: { atMost: 0.5 } },
      { name: "The cold build against that", value: build.cpuSeconds / update, unit: "x", target: { atLeast: 400 } },
    ];
  });
}

/** The kernel is in the state folder's mirror already, since every command needs that, with or without an index. */
async function inNewHome(measure: (home: string, repo: string) => Promise<Figure[]>): Promise<Figure[]> {
  const [repo, home] = [await kernel(), makeFolder()];
  try {
    await withIndexes(home, repo, async () => {});
    // So that the peer does not pay for reading the disk.
    ripgrep("kmalloc", repo);
    return await measure(home, repo);
  } finally {
    removeFolder(home);
  }
}

function sizeFigure(name: string, home: string, repo: string, atMost: number): Figure {
  const sizes = execFileSync("git", ["ls-tree", "-r", "-l", "HEAD"], {
    cwd: repo,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const source = sizes.split("\n").reduce((sum, line) => sum + (Number(line.split(/\s+/)[3]) || 0), 0);
  const index = bytesIn(join(home, "index"));
  const peer = `${(index / 1e6).toFixed(0)} MB of ${(source / 1e6).toFixed(0)} MB`;
  return { name, value: (100 * index) / source, unit: "%", target: { atMost }, peer };
}

/** The mean CPU time to open each of a line of commits, which change C files from all over the tree. */
async function updateSeconds({ codebases, repository, commit }: Opened, symbols: CodebaseSpec["symbols"]) {
  const { files } = await codebases.open({ repository, commit });
  const sources = [...files.paths()].filter((path) => path.endsWith(".c"));
  const stride = Math.floor(sources.length / FILES_PER_UPDATE);
  const commits = [commit];
  for (let round = 0; round < UPDATES; round++) {
    const paths = Array.from({ length: FILES_PER_UPDATE }, (_, file) => sources[file * stride + round] as string);
    const edit = async (path: string) => {
      const content = Buffer.from(`${await files.read(path)}\nint added_in_round_${round}(void) { return 0; }\n`);
      return { path, mode: "100644" as const, content };
    };
    const parent = commits.at(-1) as string;
    const tree = await repository.writeTree(parent, await Promise.all(paths.map(edit)));
    const author = { name: "Bench", email: "bench@example.com" };
    commits.push(await repository.commit({ tree, parent, message: "Edit", author, at: 0 }));
  }
  const update = async (round: number) => {
    const updated = await codebases.open({ repository, commit: commits[round + 1] as string, symbols });
    if (updated.files.frequency(`added_in_round_${round}`) !== FILES_PER_UPDATE) throw new Error("An edit was missed.");
  };
  return (await cpuMsOf(update, UPDATES)) / 1000;
}
