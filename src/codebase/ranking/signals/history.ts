import { oneLine } from "../../../domain/text.js";
import { subjectOf } from "../file-kind.js";
import { moduleOf } from "../places.js";
import { isTelling, stressOf, type Term } from "../query.js";
import { keyOfName } from "../words.js";
import { relative, type Signal, sum } from "./signal.js";

/** Earlier commits with a message like the ticket changed the file. */
export const commits: Signal = ({ query: { terms }, leads, candidates }) => {
  const votes = new Map(leads.byCommits.map(({ path, score }) => [path, score]));
  const heldBy = new Map(leads.similar.map(({ commit, held }) => [commit.id, held]));
  const tally = (messages: readonly (readonly number[] | undefined)[]): number[] => {
    const counts = terms.map(() => 0);
    for (const held of messages) for (const term of held ?? []) counts[term] = (counts[term] ?? 0) + 1;
    return counts;
  };
  const everywhere = tally([...heldBy.values()]);
  // How much more often than usual each word is in the messages of this file's commits.
  const lifts = candidates.map(({ changes }) =>
    tally(changes.map(({ id }) => heldBy.get(id))).map((count, term) => {
      const usual = ((everywhere[term] ?? 0) + 1) / leads.commits.length;
      return count && (Math.max(0, Math.log(count / (changes.length + 10) / usual)) * count) / (count + 1);
    }),
  );
  const lifted = (stress: (term: Term) => number) => {
    const worth = terms.map((term) => (isTelling(term) ? stress(term) : 0));
    return relative(lifts.map((lift) => sum(worth.map((each, term) => each * (lift[term] ?? 0)))));
  };
  return {
    features: {
      votes: relative(
        candidates.map(({ path }) => Math.sqrt(votes.get(path) ?? 0)),
        0.8,
      ),
      words: lifted(stressOf),
      titleWords: lifted(({ title }) => Math.min(title, 1)),
    },
    reason(index) {
      const own = new Set(candidates[index]?.changes.map(({ id }) => id));
      const commit = leads.similar.slice(0, 20).find((similar) => own.has(similar.commit.id))?.commit;
      return commit && `changed by ${commit.id.slice(0, 8)} "${oneLine(commit.message.split("\n")[0] ?? "", 60)}"`;
    },
  };
};

/** What has changed often and lately will change again. */
export const churn: Signal = ({ candidates }) => ({
  features: {
    lately: relative(
      candidates.map(({ changes }) => Math.log1p(sum(changes.map(({ age }) => Math.exp(-age / 300))))),
      2,
    ),
    last: candidates.map(({ changes: [last] }) =>
      last ? Math.max(0, 1 - Math.log(10 + last.age) / Math.log(5000)) : 0,
    ),
  },
});

/** The tests that match the ticket best are named after the file, or change with it. */
export const tests: Signal = ({ leads, candidates, changesOf }) => {
  const best = leads.tests[0]?.score ?? 1;
  const matching = leads.tests.map(({ path, score }) => ({
    path,
    worth: (score / best) ** 4,
    subject: keyOfName(subjectOf(path)),
    changes: new Set(changesOf(path).map(({ id }) => id)),
  }));
  const namesakes = candidates.map(({ path }) => {
    const name = keyOfName(moduleOf(path).at(-1) ?? "");
    return matching.find((test) => test.subject === name && test.path !== path);
  });
  const together = (prior: (own: number, test: number) => number) =>
    candidates.map(({ path, changes }) =>
      sum(
        matching
          .filter((test) => test.path !== path)
          .map(
            (test) =>
              (test.worth * changes.filter(({ id }) => test.changes.has(id)).length) /
              prior(changes.length, test.changes.size),
          ),
      ),
    );
  return {
    features: {
      namesake: namesakes.map((test) => test?.worth ?? 0),
      ofTheirChanges: relative(
        together((_, test) => test + 2),
        0.5,
      ),
      ofItsChanges: relative(
        together((own) => own + 4),
        0.5,
      ),
    },
    reason: (index) => namesakes[index] && `its test ${namesakes[index].path} matches`,
  };
};
