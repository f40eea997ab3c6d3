/** A file or module that a text names. */
export interface Place {
  /** Lower case, without the extension. */
  readonly segments: readonly string[];
  /** Absent for a module or class, such as `shop.cart.Basket`. */
  readonly extension?: string;
  /** For a line of a stack trace: 0 for the innermost call. */
  readonly depth?: number;
  readonly inTitle: boolean;
}

const MOST_PLACES = 300;
const TOKEN = /[\w@~.+/\\-]{3,300}/g;
const FILE = /^(.*[\w-])\.([a-z][a-z\d]{0,7})$/i;
const DOTTED = /^[a-z_]\w*(?:\.[a-z_]\w*)+$/i;
/** Python and its shells print the innermost call last. */
const INNERMOST_LAST = /^\s*File "?[^\s"].*?(?:", line |:\d+)|^\S+\.py(?: in \S|:\d+:)/;
const INNERMOST_FIRST =
  /^\s*(?:at |from |#\d+ ).*:\d+|^\s*\S+\.\w+:\d+(?::\d+)?(?: \+0x\w+.*|:in .*)?\s*$|@\S+:\d+:\d+/;
const JVM_FRAME = /\bat (?:\S+\/)?([\w.]+)\.[\w$]+\.[\w$<>]+\((\w+\.\w+):\d+\)/;

export function placesIn(text: string): Place[] {
  const lines = text.split("\n").map((line) => line.slice(0, 1000));
  const places = new Map<string, Place>();
  const depths = frameDepths(lines);
  for (const [index, line] of lines.entries()) {
    const depth = depths.get(index);
    const [, folder, file] = (depth !== undefined && JVM_FRAME.exec(line)) || [];
    const tokens = folder
      ? [`${folder.replaceAll(".", "/")}/${file}`]
      : (line.replaceAll("::", ".").match(TOKEN) ?? []);
    for (const named of tokens.flatMap(readings)) {
      const place = { ...named, depth: named.extension ? depth : undefined, inTitle: index === 0 };
      const key = [...place.segments, place.extension, place.depth === undefined].join("/");
      const known = places.get(key);
      if (known ? (place.depth ?? 0) < (known.depth ?? 0) : places.size < MOST_PLACES) places.set(key, place);
    }
  }
  return [...places.values()];
}

function frameDepths(lines: readonly string[]): Map<number, number> {
  const matching = (frame: RegExp) => lines.flatMap((line, index) => (frame.test(line) ? index : []));
  const traces = [matching(INNERMOST_FIRST), matching(INNERMOST_LAST).reverse()];
  return new Map(traces.flatMap((frames) => frames.map((index, depth) => [index, depth] as const)));
}

/** `cart.total` may be a file or a module, and of `shop.cart.total` any start may be the module. */
function readings(raw: string): Pick<Place, "segments" | "extension">[] {
  const token = raw.toLowerCase().replace(/^[.~]+(?=\/)|[./-]{1,9}$/g, "");
  const [, stem, extension] = FILE.exec(token) ?? [];
  const segments = (stem ?? token).split(/[/\\]+/).filter(Boolean);
  const asPath = extension || segments.length > 1 ? [{ segments, extension }] : [];
  const dotted = DOTTED.test(token) ? token.split(".").slice(0, 10) : [];
  return [...asPath, ...dotted.slice(1).map((_, index) => ({ segments: dotted.slice(0, index + 2) }))];
}

const STANDS_FOR_FOLDER = /^(?:__init__|index|mod)$/;

function splitPath(path: string): { readonly segments: string[]; readonly extension: string } {
  const [, stem = path, extension = ""] = FILE.exec(path) ?? [];
  return { segments: stem.toLowerCase().split("/"), extension: extension.toLowerCase() };
}

/** The segments by which code imports a file. */
export function moduleOf(path: string): string[] {
  const { segments } = splitPath(path);
  return segments.length > 1 && STANDS_FOR_FOLDER.test(segments.at(-1) ?? "") ? segments.slice(0, -1) : segments;
}

/** Those of `paths` that agree with the longest end of the place, and how sure that makes each, up to 1. */
export function resolvePlace(place: Place, paths: readonly string[]): { path: string; certainty: number }[] {
  const agreeing = paths.map((path) => {
    const { segments, extension } = splitPath(path);
    if (place.extension && place.extension !== extension) return { path, shared: 0, whole: false };
    const own = place.extension ? segments : moduleOf(path);
    let shared = 0;
    while (shared < own.length && own.at(-1 - shared) === place.segments.at(-1 - shared)) shared++;
    return { path, shared, whole: shared === own.length || shared === place.segments.length };
  });
  const most = agreeing.reduce((best, { shared }) => Math.max(best, shared), place.extension ? 1 : 2);
  const best = agreeing.filter(({ shared }) => shared === most);
  // Another project's `core/base.py` ends like ours.
  return best.map(({ path, whole }) => ({ path, certainty: (whole || most > 1 ? 1 : 0.25) / best.length }));
}
