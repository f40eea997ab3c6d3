const BUG =
  /\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|regression|crash(?:es)?|panics?|broken|wrong|incorrect(?:ly)?|fails?)\b/i;
const FEATURE = /\b(?:feat(?:ure)?|add(?:s|ed)?|support|allow|implement|introduce|new)\b/i;

/** The title decides if it can, since a feature's description may well say that it "fixes #12". */
export function kindOf({ title, body }: { readonly title: string; readonly body: string }): string {
  const [bug, feature] = [title.search(BUG), title.search(FEATURE)];
  if (feature >= 0 && (bug < 0 || feature < bug)) return "feature";
  return bug >= 0 || BUG.test(body) ? "bug" : "other";
}
