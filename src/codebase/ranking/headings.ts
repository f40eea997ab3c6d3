/** The line that opens a definition. */
export interface Heading {
  readonly name: string;
  readonly offset: number;
  readonly isType: boolean;
}

const MODIFIERS =
  "(?:(?:export|default|pub(?:\\(\\w+\\))?|public|private|protected|internal|static|abstract|final|sealed|partial|async|declare|typedef|open|data|unsafe|override) ){0,5}";
const TYPE = `${MODIFIERS}(?:class|@?interface|trait|type|module|record|object|(?:struct|enum|union)(?= \\w+\\s{0,2}[{<(:]| \\w+ implements)) ([\\w$]+)`;
const ROUTINE = `${MODIFIERS}(?:c?p?def|function\\*?|func|fn|fun|# ?define) (?:\\([^)\\n]{1,80}\\) |self\\.)?([\\w$]+)`;
const ASSIGNED = "(?:[\\w$]+\\.){0,3}([\\w$]+) ?[:=] (?:async )?(?:function\\b|\\([^()\\n]{0,120}\\) =>)";
const BRACED =
  "(?!(?:if|else|for|while|switch|catch|return|new|do|try|synchronized)\\b)(?:[\\w<>[\\],.?:]{1,60} [*&]{0,2}){0,7}([\\w$]{1,80})\\([^;{}()]{0,400}\\)(?:[: ][^;{}=\\n]{0,80})?\\s{0,9}\\{";
const GLOBAL = "(?:export )?(?:const |let |var )?([A-Za-z_$][\\w$]{0,80})(?:: [^=\\n]{1,80})? = ";
const DECLARED =
  '(?:CREATE|create) [\\w ]{0,20}?(?:TABLE|table|VIEW|view) (?:IF NOT EXISTS )?([\\w]+)|(?:resource "\\w+"|variable|output) "(\\w+)"';

const WITHOUT_BRACES = new RegExp(`^(?:[ \\t]{0,12}(?:${TYPE}|${ROUTINE})|${GLOBAL}|${DECLARED})`, "gm");
const WITH_BRACES = new RegExp(`^(?:[ \\t]{0,8}(?:${TYPE}|${ROUTINE}|${ASSIGNED}|${BRACED})|${GLOBAL})`, "gm");

/**
 * A guess at a file's outline. Parsing a few dozen files would take longer than all the rest of a search, and a ranking
 * must not depend on how far the symbols' build has come.
 */
export function headingsOf(path: string, text: string): Heading[] {
  const pattern = /\.(?:py[xi]?|rb|sql|tf)$/.test(path) ? WITHOUT_BRACES : WITH_BRACES;
  return Array.from(text.matchAll(pattern), (match) => ({
    name: match.find((group, index) => index > 0 && group !== undefined) ?? "",
    offset: match.index,
    isType: match[1] !== undefined,
  }));
}
