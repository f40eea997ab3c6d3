import type { AnthropicRequest } from "./fake-anthropic.js";
import { call, following } from "./scripted-fix.js";
import { SHELL_PROJECT } from "./shell-project.js";

/** Repositories of shell scripts that must move from `old_log TEXT` to `new_log LEVEL TEXT`. */
export const MIGRATION = {
  name: "new-log",
  title: "Move from old_log to new_log",
  check: "! git grep -n old_log -- src bin",
  codemod: `sed -i 's/old_log "/new_log info "/' src/*.sh`,
  instructions: "Call new_log, with the level info, in place of old_log.",
  model: "anthropic/claude-sonnet-5-6",
};
/** It leaves the check content, and every test failing. */
export const BAD_CODEMOD = "sed -i 's/old_log/no_such_log/' src/*.sh";

const OLD = 'old_log() { echo "$1"; }\n';
const NEW = 'new_log() { shift; echo "$1"; }\n';
const greeting = (logging: string) => `. ./lib/log.sh\n${logging}\n`;
const testOf = (script: string) => `[ "$(sh ${script})" = hello ]\n`;
const PLAIN = {
  ".pullwright.yml": SHELL_PROJECT[".pullwright.yml"],
  "run-tests.sh": SHELL_PROJECT["run-tests.sh"],
  CODEOWNERS: "* @writer\nsrc/ @reviewer\n",
  "lib/log.sh": OLD + NEW,
  "src/greet.sh": greeting('old_log "hello"'),
  "test/greet.test.js": testOf("src/greet.sh"),
};
const WITHOUT_NEW_LOG = { ...PLAIN, "lib/log.sh": OLD };
const { "src/greet.sh": script, ...withoutSource } = PLAIN;

const finish = call("finish", { title: "Finish the move", summary: "What the codemod left is done." });
const mend = (path: string, old: string, replacement: string) => [
  call("plan", { summary: "The codemod could not do this part.", files: [path] }),
  call("edit_file", { path, old, new: replacement }),
  finish,
];

/** Each kind of repository, what the scripted agent does there, and how the campaign must end for it. */
export const KINDS = {
  plain: { files: PLAIN, ends: "ready" },
  done: { files: { ...PLAIN, "src/greet.sh": greeting('new_log info "hello"') }, ends: "unchanged" },
  missed: {
    files: { ...PLAIN, "src/other.sh": greeting("old_log bye") },
    agent: mend("src/other.sh", "old_log", "new_log info"),
    ends: "ready",
  },
  broken: { files: WITHOUT_NEW_LOG, agent: mend("lib/log.sh", OLD, OLD + NEW), ends: "ready" },
  puzzling: {
    files: WITHOUT_NEW_LOG,
    agent: [call("hand_back", { reason: "The library is vendored. Ask @everyone.", questions: ["May it change?"] })],
    ends: "handed_back",
  },
  futile: { files: WITHOUT_NEW_LOG, agent: mend("lib/log.sh", OLD, `${OLD}# No help.\n`), ends: "proof_failed" },
  untested: { files: { "lib/log.sh": OLD + NEW, "src/greet.sh": script }, ends: "no_tests" },
  odd: {
    files: { ...withoutSource, "bin/greet.sh": script, "test/greet.test.js": testOf("bin/greet.sh") },
    ends: "codemod_failed",
  },
} as const;
export type Kind = keyof typeof KINDS;

/** The model knows a repository's kind by its instructions, which the conversation opens with. */
export const filesOf = (kind: Kind) => ({ ...KINDS[kind].files, "AGENTS.md": `This one is of the kind ${kind}.\n` });

/** What the pull request of a kind that ends ready must hold. */
export const migratedFiles = (kind: Kind): Record<string, string> => ({
  "lib/log.sh": OLD + NEW,
  "src/greet.sh": greeting('new_log info "hello"'),
  ...(kind === "missed" && { "src/other.sh": greeting("new_log info bye") }),
});

export const kindIn = ({ body }: AnthropicRequest) =>
  /of the kind (\w+)/.exec(JSON.stringify(body.messages[0]))?.[1] as Kind;

export function estateAgent(request: AnthropicRequest) {
  const kind = KINDS[kindIn(request)];
  return following("agent" in kind ? kind.agent : [call("hand_back", { reason: "No agent was due here." })])(request);
}
