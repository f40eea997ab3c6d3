import { moduleOf } from "../places.js";
import { stressOf } from "../query.js";
import { keyOfName, wordsOf } from "../words.js";
import { relative, type Signal, sum } from "./signal.js";

/** The ticket's words in the names of the file and its folders. */
export const paths: Signal = ({ query: { terms, names }, scanner, candidates }) => {
  const parts = candidates.map(({ path }) => {
    const segments = path
      .replace(/\.\w+$/, "")
      .split("/")
      .slice(0, moduleOf(path).length);
    const name = segments.pop() ?? "";
    const own = scanner.termsIn(name).filter((term) => terms[term]?.rarity);
    const folders = scanner.termsIn(segments.join("/")).filter((term) => terms[term]?.rarity && !own.includes(term));
    return { name, own, folders, covered: own.length / Math.max(1, wordsOf(name).length) };
  });
  const choosing = terms.map((_, id) => {
    const holders = parts.filter(({ own, folders }) => own.includes(id) || folders.includes(id)).length;
    return Math.log((candidates.length + 1) / (holders + 1));
  });
  const worth = (ids: readonly number[], titleOnly = false) =>
    sum(
      ids.map((id) => (terms[id] && (!titleOnly || terms[id].title) ? stressOf(terms[id]) * (choosing[id] ?? 0) : 0)),
    );
  const whole = parts.map(({ name }) => names.get(keyOfName(name)));
  return {
    features: {
      name: relative(
        parts.map(({ own, covered }) => worth(own) * covered),
        8,
      ),
      nameInTitle: relative(
        parts.map(({ own, covered }) => worth(own, true) * covered),
        8,
      ),
      folders: relative(
        parts.map(({ folders }) => worth(folders)),
        6,
      ),
      wholeName: whole.map((name) => (name ? Math.min(1, (stressOf(name) * name.rarity) / 16) : 0)),
    },
    reason(index) {
      const { own = [], folders = [] } = parts[index] ?? {};
      const shared = [...folders, ...own].filter((id) => (choosing[id] ?? 0) > 0.5);
      return shared.length > 0
        ? `path has ${shared.map((id) => [...(terms[id]?.forms ?? [])][0]).join(", ")}`
        : undefined;
    },
  };
};
