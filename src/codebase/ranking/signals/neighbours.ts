import { parentOf } from "../../../domain/git-path.js";
import type { Candidate } from "../evidence.js";
import { moduleOf } from "../places.js";
import type { Query } from "../query.js";
import { keyOfName } from "../words.js";
import { closestPassages } from "./passages.js";
import { relative, type Signal, sum } from "./signal.js";

const LEADERS = 5;
const IMPORT = /^[ \t]{0,20}(?:from|import|use|#include|require)\b.{0,200}|\b(?:from |require\()["'].{0,200}/gm;

/** The file is used by the files that the leads put first, changes with them, or lies among files that match. */
export const neighbours: Signal = ({ query, candidates }) => {
  const leaders = candidates
    .slice(0, LEADERS)
    .map((leader, rank) => ({ path: leader.path, worth: 1 / (1 + rank), ...usesOf(leader, query) }));
  const fromLeaders = (path: string, measure: (leader: (typeof leaders)[number]) => number) =>
    sum(leaders.map((leader) => (leader.path === path ? 0 : leader.worth * measure(leader))));

  const allCalls = new Set(leaders.flatMap(({ calls }) => [...calls]));
  const offered = candidates.map(
    ({ headings }) => new Set(headings.flatMap(({ name }) => (allCalls.has(name) ? name : []))),
  );
  const certainty = (name: string) => offered.filter((names) => names.has(name)).length ** -2;
  const called = candidates.map(({ path }, index) =>
    fromLeaders(path, ({ calls }) => sum([...(offered[index] ?? [])].filter((name) => calls.has(name)).map(certainty))),
  );
  const imports = (path: string) => (leader: { imports: Set<string> }) =>
    Number(leader.imports.has(moduleOf(path).at(-1) ?? ""));
  const together = candidates.map(({ path, changes }) =>
    fromLeaders(
      path,
      (leader) => changes.filter(({ paths }) => paths.includes(leader.path)).length / (changes.length + 2),
    ),
  );
  const siblings = candidates.map(({ path }) =>
    sum(
      candidates.map((other, rank) =>
        other.path !== path && parentOf(other.path) === parentOf(path) ? 1 / (2 + rank) : 0,
      ),
    ),
  );
  return {
    features: {
      called: relative(called.map(Math.log1p), 1),
      imported: relative(
        candidates.map(({ path }) => fromLeaders(path, imports(path))),
        1,
      ),
      together,
      folder: relative(siblings, 0.5),
    },
    reason(index) {
      const path = candidates[index]?.path;
      const caller = leaders.find(
        (leader) =>
          leader.path !== path &&
          [...(offered[index] ?? [])].some((name) => leader.calls.has(name) && certainty(name) === 1),
      );
      return caller && `used by ${caller.path}`;
    },
  };
};

/** What a file imports, and what its closest passages call or extend. */
function usesOf(file: Candidate, query: Query): { calls: Set<string>; imports: Set<string> } {
  const closest = closestPassages(file, query).slice(0, 3);
  const code = closest.map(({ offset, length }) => file.text.slice(offset, offset + length)).join("\n");
  const named = file.headings.filter(
    ({ name, isType }) => isType && query.names.get(keyOfName(name))?.written === name,
  );
  const parents = named.flatMap(
    ({ offset }) =>
      /.*/
        .exec(file.text.slice(offset, offset + 200))?.[0]
        .match(/\b[A-Z]\w+/g)
        ?.slice(1) ?? [],
  );
  const imports = file.text.slice(0, 8000).match(IMPORT)?.join("\n").toLowerCase();
  return {
    calls: new Set([...(code.match(/\b\w{4,}(?=\()/g) ?? []), ...parents]),
    imports: new Set(imports?.match(/[\w-]+/g)),
  };
}
