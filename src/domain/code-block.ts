/** Markdown that shows `code` exactly. The fence is longer than any in it, so nothing in it is read as Markdown. */
export function codeBlock(code: string, language = ""): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${code && `${code}\n`}${fence}`;
}
