// Indexes one commit with the build, and dies by SIGKILL just before the write whose number it is given.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { LexicalIndex } from "../../../dist/codebase/index/lexical-index.js";
import { createGit } from "../../../dist/git/git.js";

const [home, location, commit, fatal] = process.argv.slice(2);
const repository = await createGit({ folder: join(home, "mirrors"), host: { variables: process.env } }).open(location);
const handle = await fs.promises.open(process.execPath);
await handle.close();

let writes = 0;
for (const [owner, names] of [
  [fs, ["writeFileSync", "renameSync", "rmdirSync"]],
  [Object.getPrototypeOf(handle), ["utimes"]],
]) {
  for (const name of names) {
    const write = owner[name];
    owner[name] = function (...args) {
      if (writes++ === Number(fatal)) process.kill(process.pid, "SIGKILL");
      return write.apply(this, args);
    };
  }
}
syncBuiltinESMExports();
await new LexicalIndex(join(home, "index"), async () => {}).open({ repository, commit });
await repository.close();
