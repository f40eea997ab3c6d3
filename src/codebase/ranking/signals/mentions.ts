import type { Evidence } from "../evidence.js";
import { kindOf } from "../file-kind.js";
import type { Located } from "../leads.js";
import type { Signal } from "./signal.js";

function certainties({ candidates }: Evidence, located: readonly Located[]): number[] {
  return candidates.map(({ path }) =>
    located.reduce((best, found) => (found.path === path ? Math.max(best, found.certainty) : best), 0),
  );
}

/** The fewer files a ticket names, the more it means each. */
function shared(values: readonly number[]): number[] {
  const named = values.filter((value) => value >= 0.5).length;
  return values.map((value) => value / Math.sqrt(Math.max(1, named)));
}

/** The ticket names the file: by path, in a link, or as a module. */
export const mentions: Signal = (evidence) => {
  const written = evidence.leads.located.filter(({ place }) => place.depth === undefined);
  const named = (isFile: boolean) => written.filter(({ place }) => Boolean(place.extension) === isFile);
  const file = shared(certainties(evidence, named(true)));
  const module = shared(certainties(evidence, named(false)));
  return {
    features: { file, module },
    reason: (index) => (file[index] ? "named in the text" : module[index] ? "its module is named" : undefined),
  };
};

/** The file is in a stack trace. */
export const frames: Signal = (evidence) => {
  const trace = evidence.leads.located
    .filter(({ path, place, certainty }) => place.depth !== undefined && certainty >= 0.5 && kindOf(path) !== "test")
    .sort((first, second) => (first.place.depth ?? 0) - (second.place.depth ?? 0));
  const order = [...new Set(trace.map(({ path }) => path))];
  const depths = evidence.candidates.map(({ path }) => order.indexOf(path));
  return {
    features: {
      present: shared(depths.map((depth) => Number(depth >= 0))),
      inner: depths.map((depth) => (depth < 0 ? 0 : 1 / (1 + depth))),
    },
    reason(index) {
      const depth = depths[index] ?? -1;
      return depth < 0 ? undefined : `${depth === 0 ? "innermost in" : "in"} the stack trace`;
    },
  };
};
