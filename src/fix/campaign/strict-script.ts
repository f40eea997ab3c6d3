import { parse, type SyntaxNode } from "unbash";

/**
 * Bash lets a missing program pass after `!`, in a pipe and in `$(...)`, and every repository would then seem to have
 * nothing to change. The handler runs in a subshell, so it signals.
 */
const PRELUDE =
  "set -e; trap 'exit 127' USR1; " +
  'command_not_found_handle() { echo "$1: command not found" >&2; kill -USR1 $$; return 127; }; ';

const isNegated = (node: SyntaxNode): boolean =>
  node.type === "Pipeline" && node.prefixes.some(({ type }) => type === "Negation");

/** The script, made to fail with its first failing command. `set -e` alone overlooks one that begins with `!`. */
export function strictScript(script: string): string {
  const { commands, errors } = parse(script);
  const ends = errors?.length ? [] : commands.flatMap(({ command }) => (isNegated(command) ? command.end : []));
  return PRELUDE + [0, ...ends].map((start, index) => script.slice(start, ends[index])).join(" || exit");
}
