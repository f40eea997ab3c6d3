import type { Command } from "commander";

export const SHELLS = ["bash", "zsh", "fish"] as const;
export type Shell = (typeof SHELLS)[number];

/** What can follow one command. `path` is its words, such as `pullwright runs show`. */
interface Place {
  readonly path: string;
  readonly words: readonly string[];
  readonly flags: readonly string[];
  /** The flags that take a value, each with its choices if it has a fixed few. */
  readonly values: readonly (readonly [flag: string, choices: readonly string[]])[];
}

function placesOf(command: Command, outer?: Place): Place[] {
  const commands = command.createHelp().visibleCommands(command);
  const options = command.options.filter(({ hidden, long }) => long && !hidden);
  const place: Place = {
    path: [outer?.path, command.name()].filter(Boolean).join(" "),
    words: [...commands.map((inner) => inner.name()), ...(command.registeredArguments[0]?.argChoices ?? [])],
    flags: [...options.map(({ long }) => `${long}`), ...(outer?.flags ?? ["--help"])],
    values: [
      ...options
        .filter(({ required }) => required)
        .map(({ long, argChoices = [] }) => [`${long}`, argChoices] as const),
      ...(outer?.values ?? []),
    ],
  };
  return [place, ...commands.flatMap((inner) => placesOf(inner, place))];
}

const quoted = (words: readonly string[]): string => `'${words.join(" ")}'`;

/** Rows of a pattern for `PATH:WORD BEFORE:WORD`, and its answer. The first that fits counts; no answer means files. */
function rowsOf(places: readonly Place[]): (readonly [pattern: string, answer: readonly string[]])[] {
  return places.flatMap(({ path, words, flags, values }) => [
    ...values.map(([flag, choices]) => [`${path}:${flag}:*`, choices] as const),
    [`${path}:*:-*`, flags] as const,
    [`${path}:*`, words] as const,
  ]);
}

/** Bash and zsh both read this. It sets `answer` from `typed`, the words before the cursor's, and `current`. */
function lookUp(places: readonly Place[]): string {
  const known = places.map(({ path }) => `'${path}'`).join("|");
  const rows = rowsOf(places).map(
    ([pattern, answer]) => `    ${pattern.replaceAll(" ", "\\ ")}) answer=${quoted(answer)} ;;`,
  );
  return `  local place=pullwright word before= answer=
  for word in "\${typed[@]}"; do
    case "$place $word" in ${known}) place="$place $word" ;; esac
    before=$word
  done
  case "$place:$before:$current" in
${rows.join("\n")}
  esac`;
}

const SCRIPTS: Readonly<Record<Shell, (places: readonly Place[]) => string>> = {
  bash: (places) => `_pullwright() {
  local typed=("\${COMP_WORDS[@]:0:COMP_CWORD}") current=\${COMP_WORDS[COMP_CWORD]}
${lookUp(places)}
  COMPREPLY=($(compgen -W "$answer" -- "$current"))
}
complete -o default -F _pullwright pullwright
`,
  zsh: (places) => `_pullwright() {
  local typed=("\${(@)words[1,CURRENT-1]}") current=\${words[CURRENT]}
${lookUp(places)}
  if [[ -n $answer ]]; then compadd -- \${=answer}; else _files; fi
}
compdef _pullwright pullwright
`,
  fish: (places) => `function __pullwright_answers
  set -l place pullwright
  set -l typed (commandline -opc)
  set -l current (commandline -ct)
  for word in $typed
    contains -- "$place $word" ${places.map(({ path }) => `'${path}'`).join(" ")}; and set place "$place $word"
  end
  switch "$place:$typed[-1]:$current"
${rowsOf(places)
  .map(
    ([pattern, answer]) =>
      `    case '${pattern}'; ${answer.length > 0 ? `string join -- \\n ${answer.join(" ")} ''` : "false"}`,
  )
  .join("\n")}
  end
end
complete -c pullwright -f -n '__pullwright_answers >/dev/null' -a '(__pullwright_answers)'
`,
};

/** A script that holds every command and flag, so that a press of Tab starts no process. */
export const completionScript = (program: Command, shell: Shell): string => SCRIPTS[shell](placesOf(program));
