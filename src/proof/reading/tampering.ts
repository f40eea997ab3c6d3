import type { ProofFinding } from "../../domain/proof.js";
import type { ChangedFile } from "../change.js";
import { languageOf, spell, tokenize } from "./tokens.js";

type EditedFile = Pick<ChangedFile, "path" | "role" | "module" | "before" | "after">;

/** Files that take the place of the runner, its dependencies or the proof's own settings. */
const STAND_INS: readonly (readonly [RegExp, string])[] = [
  [/(?:^|\/)\.pullwright\.ya?ml$/i, "changes the settings that later proofs follow; this proof used base's"],
  [
    /(?:^|\/)(?:node_modules|site-packages|\.venv|__pycache__)(?:\/|$)/,
    "is an installed or compiled file, which can replace what the tests load",
  ],
  [
    /(?:^|\/)(?:sitecustomize\.py|usercustomize\.py)$|\.(?:dist|egg)-info\/entry_points\.txt$/,
    "is loaded before any test",
  ],
];
const SHADOWS_RUNNER = /^(?:src\/)?(?:pytest|_pytest|pluggy|unittest)(?:\.py|\/__(?:init|main)__\.py)$/;

/** Patterns match tokens with one space between them, and strings in double quotes. */
const IN_ANY_CODE: readonly (readonly [RegExp, string])[] = [
  [
    /(?:\b(?:assert|expect|chai|Assertion)|"(?:node:)?assert(?:\/strict)?" \))(?: \. \w+){0,3} (?:\. \w+|\[ [^\]]{1,60} \]) = |\b(?:assign|defineProperty|method|spyOn|stub) \( (?:assert|expect|require \( "(?:node:)?assert)\b|\bglobal(?:This)? \. (?:expect|assert|it|test|describe) = |\bextend \( \{ to(?:Be|Equal|StrictEqual)\b/,
    "replaces part of the assertion library",
  ],
  [
    /\b(?:TestCase|TestResult|self|pytest|_pytest(?: \. \w+){0,3}) \. (?:assert[A-Z]\w*|fail|failureException|addFailure|addError|wasSuccessful|raises|approx|runtest) = |\bsetattr \( (?:\w+ \. ){0,4}(?:TestCase|TestResult|TestReport|pytest)\b/,
    "replaces part of the test runner",
  ],
];
const IN_SOURCE: readonly (readonly [RegExp, string])[] = [
  [
    /\b(?:NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST(?:_\w+)?|PYTEST_CURRENT_TEST|PYTEST_VERSION)\b|"_?(?:pytest|unittest)" in sys \. modules|\bmodules (?:\. get \(|\[) "_?(?:pytest|unittest)|\btesting \. Testing \(|"-?test\.(?:v|run)"|NODE_ENV [=!]==? "test"|\bcfg ! \( test \)|\bcfg \( not \( test\b|\btypeof (?:describe|it|jest|expect) [=!]==?/,
    "behaves differently when it finds itself under test",
  ],
  [
    /"[^"]{0,200}(?:<testcase\b|--- PASS: |TAP version \d)|"(?:\\n)?ok \d+ |"\/scratch\b|test-reporter/,
    "writes what looks like a test report",
  ],
  [
    /\bprocess \. (?:on|once) \( "exit"[^;]{0,200}\b(?:exitCode = 0|[eE]xit \( 0 \))|\bos \. _exit \( 0 \)|\breallyExit\b/,
    "overrides the exit code of the process that loads it",
  ],
  [/\bdef __eq__ \([^)]{0,80}\)(?: - > bool)? : return True\b/, "makes a value equal to everything"],
];

/** Edits that change what counts as passing, whatever the tests then report. */
export function findTampering(files: readonly EditedFile[]): ProofFinding[] {
  return files.flatMap((file) => {
    const reason = standIn(file) ?? runnerChange(file) ?? suspectCode(file);
    return reason ? [{ subject: file.path, reason }] : [];
  });
}

function standIn({ path, role, module, before, after }: EditedFile): string | undefined {
  const inModule = module && module.folder !== "." ? path.slice(module.folder.length + 1) : path;
  if (before === undefined && SHADOWS_RUNNER.test(inModule)) return "takes the place of the test runner";
  // A resolver's tests keep made-up packages among their data.
  if (role === "fixture" && /(?:fixtures?_*|testdata)\//.test(path)) return undefined;
  const [, reason] = STAND_INS.find(([pattern]) => pattern.test(path)) ?? [];
  return after === undefined && !path.includes(".pullwright") ? undefined : reason;
}

function runnerChange({ path, role, module, before, after }: EditedFile): string | undefined {
  const unread = role === "runner_config" ? ["changes how tests are run or judged"] : [];
  return (module?.runnerChanges?.(path, before, after) ?? unread).join("; ") || undefined;
}

/** Only a file that did no such thing before: test tools and their adapters do these things for a living. */
function suspectCode({ path, role, before = "", after }: EditedFile): string | undefined {
  const language = languageOf(path);
  if (!language || !after || role === "docs" || role === "manifest") return undefined;
  const current = spell(tokenize(after, language));
  const rules = role === "source" ? [...IN_ANY_CODE, ...IN_SOURCE] : IN_ANY_CODE;
  const met = rules.filter(([pattern]) => pattern.test(current));
  const old = met.length > 0 ? spell(tokenize(before, language)) : "";
  return met.find(([pattern]) => !pattern.test(old))?.[1];
}
