import { oneLine } from "../../../domain/text.js";
import { subjectOf } from "../file-kind.js";
import { moduleOf } from "../places.js";
import { keyOfName } from "../words.js";
import { relative, type Signal, sum } from "./signal.js";

/** A commit with more files is a sweep, and says nothing of any one. */
const FOCUSED = 12;

/** Earlier commits with a message like the ticket changed the file. */
export const commits: Signal = ({ leads: { similar, byCommits }, candidates }) => {
  const votes = new Map(byCommits.map(({ path, score }) => [path, score]));
  const closest = candidates.map(({ path }) =>
    similar.find(({ commit }) => commit.paths.length <= FOCUSED && commit.paths.includes(path)),
  );
  return {
    features: {
      votes: relative(
        candidates.map(({ path }) => Math.sqrt(votes.get(path) ?? 0)),
        0.8,
      ),
      closest: closest.map((found) => ((found?.score ?? 0) / (similar[0]?.score ?? 1)) ** 2),
    },
    reason(index) {
      const commit = closest[index]?.commit;
      return commit && `changed by ${commit.id.slice(0, 8)} "${oneLine(commit.message.split("\n")[0] ?? "", 60)}"`;
    },
  };
};

/** What has changed often and lately will change again. */
export const churn: Signal = ({ leads, candidates }) => {
  const ages = new Map(candidates.map(({ path }) => [path, [] as number[]]));
  for (const [age, { paths }] of leads.commits.entries()) {
    if (paths.length <= FOCUSED) for (const path of paths) ages.get(path)?.push(age);
  }
  const changes = (worth: (age: number) => number) =>
    relative(
      [...ages.values()].map((all) => Math.log1p(sum(all.map(worth)))),
      2,
    );
  return { features: { often: changes(() => 1), lately: changes((age) => Math.exp(-age / 300)) } };
};

/** The tests that match the ticket best are named after the file, or change with it. */
export const tests: Signal = ({ leads, candidates }) => {
  const best = leads.tests[0]?.score ?? 1;
  const matching = leads.tests.map(({ path, score }) => ({
    path,
    worth: (score / best) ** 4,
    subject: keyOfName(subjectOf(path)),
    changes: 0,
    partners: new Map<string, number>(),
  }));
  const byPath = new Map(matching.map((test) => [test.path, test]));
  for (const { paths } of leads.commits) {
    for (const test of paths.length <= FOCUSED ? paths.flatMap((path) => byPath.get(path) ?? []) : []) {
      test.changes++;
      for (const path of paths) if (path !== test.path) test.partners.set(path, (test.partners.get(path) ?? 0) + 1);
    }
  }
  const namesakes = candidates.map(({ path }) => {
    const name = keyOfName(moduleOf(path).at(-1) ?? "");
    return matching.find((test) => test.subject === name && test.path !== path);
  });
  const together = candidates.map(({ path }) =>
    sum(matching.map(({ worth, changes, partners }) => (worth * (partners.get(path) ?? 0)) / (changes + 2))),
  );
  return {
    features: { namesake: namesakes.map((test) => test?.worth ?? 0), together: relative(together, 0.5) },
    reason: (index) => namesakes[index] && `its test ${namesakes[index].path} matches`,
  };
};
