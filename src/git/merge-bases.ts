import { Recent } from "../domain/recent.js";
import { objectId, shallowCommits } from "./layout.js";
import type { Mirror } from "./mirror.js";

const ANSWERS_IN_MEMORY = 64;

/** A process's merge bases. A run asks for its own each time that it opens the repository. */
export class MergeBases {
  private readonly answers = new Recent<string | undefined>(ANSWERS_IN_MEMORY);

  async of(mirror: Mirror, first: string, second: string): Promise<string | undefined> {
    const ask = () => mirror.git.ask(["merge-base", objectId(first), objectId(second)]);
    // Until both histories are here to their roots, a fetch can change the answer.
    if (!mirror.keeps(first) || !mirror.keeps(second)) return ask();
    if (first === second) return first;
    if ((await shallowCommits(mirror.folder)).length > 0) return ask();
    const known = await this.answers.obtain(`${first} ${second}`, ask);
    return known ?? ask();
  }
}
