import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { pipeline } from "node:stream/promises";
import { makeFolder, removeFolder } from "../test/support/folders.js";
import type { Figure } from "./figure.js";
import { kept } from "./index-corpus.js";
import { costOfPullwright, cpuMsOf, describeCost, withIndexes } from "./index-cost.js";

const [SMALL, LARGE] = [100_000, 1_000_000];
const FILES_PER_FOLDER = 100;
const TARGET = { atMost: 12 };

export async function growthFigures(): Promise<Figure[]> {
  const [small, large] = [await measure(SMALL), await measure(LARGE)];
  const growth = (["words", "symbols"] as const).flatMap((phase): Figure[] => [
    {
      name: `Ten times the files: time for ${phase} (${describeCost(large[phase])})`,
      value: large[phase].cpuSeconds / small[phase].cpuSeconds,
      unit: "x",
      target: TARGET,
      peer: describeCost(small[phase]),
    },
    {
      name: `Ten times the files: memory for ${phase}`,
      value: large[phase].peakMegabytes / small[phase].peakMegabytes,
      unit: "x",
      target: TARGET,
    },
  ]);
  return [...growth, { name: "Opening a million files' index and finding one", value: large.openMs, unit: "ms" }];
}

async function measure(count: number) {
  const [repo, home] = [await kept(`files-${count}`, (folder) => generate(folder, count)), makeFolder()];
  try {
    return await withIndexes(home, repo, async ({ codebases, repository, commit }) => {
      const words = costOfPullwright(["index", "--no-symbols"], repo, home);
      const openMs = await cpuMsOf(async () => {
        const { files } = await codebases.open({ repository, commit });
        if (files.fileCount !== count || files.filesWith("handler777").length !== 1) throw new Error("A file is lost.");
      });
      return { words, openMs, symbols: costOfPullwright(["index"], repo, home) };
    });
  } finally {
    removeFolder(home);
  }
}

async function generate(cwd: string, count: number): Promise<void> {
  execFileSync("git", ["init", "--quiet", "--bare", "--initial-branch=main"], { cwd });
  const git = spawn("git", ["-c", "core.compression=1", "fast-import", "--quiet", "--depth=0"], { cwd });
  const [[code]] = await Promise.all([once(git, "close"), pipeline(commands(count), git.stdin)]);
  if (code !== 0) throw new Error("git fast-import failed.");
}

/** Each file has a name of its own, and words of which a few are very common and most are rare. */
function* commands(count: number): Iterable<string> {
  let seed = 1;
  const word = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return `w${Math.floor(50_000 ** (seed / 2_147_483_647)).toString(36)}`;
  };
  yield "commit refs/heads/main\ncommitter Bench <bench@example.com> 0 +0000\ndata 0\n";
  for (let folder = 0; folder < count / FILES_PER_FOLDER; folder++) {
    yield Array.from({ length: FILES_PER_FOLDER }, (_, place) => {
      const file = folder * FILES_PER_FOLDER + place;
      const text = `# ${word()} ${word()} ${word()}\ndef handler${file}(${word()}):\n    return ${word()}_${word()}(${word()})\n`;
      return `M 100644 inline team${folder % 100}/package${folder}/module${file}.py\ndata ${text.length}\n${text}\n`;
    }).join("");
  }
}
