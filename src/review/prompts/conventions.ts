import { posix } from "node:path";
import { InstructionFiles, type Instructions } from "../../codebase/instructions.js";
import { oneLine } from "../../domain/text.js";
import { foldersUpFrom } from "../../toolchains/folders.js";
import { readText } from "../../toolchains/tree-files.js";
import type { ReviewContext } from "../context.js";

const LINT_FILE =
  /^(\.eslintrc.*|eslint\.config\..+|biome\.jsonc?|\.?oxlintrc.*|\.?ruff\.toml|\.flake8|\.?pylintrc|\.?mypy\.ini|\.golangci\..+|\.?clippy\.toml|checkstyle.*\.xml|\.rubocop\.yml|\.tflint\.hcl|\.shellcheckrc)$/;
const SHARED_FILE = /^(pyproject\.toml|setup\.cfg|tox\.ini)$/;
const LINT_SECTION = /^\[(tool\.)?(ruff|flake8|pylint|mypy|pyright)\b/;
const LINT = { files: 4, characters: 1200 };
const MOST_INSTRUCTION_FILES = 4;

/** The target's AGENTS.md files that govern `paths`, outermost first. */
export async function instructionsFor(context: ReviewContext, paths: readonly string[]): Promise<Instructions[]> {
  const files = new InstructionFiles(await context.target());
  const all = (await Promise.all([files.in("."), ...paths.map((path) => files.above(path))])).flat();
  return [...new Map(all.map((file) => [file.path, file])).values()].slice(0, MOST_INSTRUCTION_FILES);
}

/** The checks that run anyway and their settings, so that the model leaves to them what they cover. */
export async function lintSettingsFor(context: ReviewContext, paths: readonly string[]): Promise<string> {
  const [tree, project] = [await context.target(), await context.project()];
  const modules = new Set(paths.flatMap((path) => project.moduleOf(path) ?? []));
  const commands = [...modules].flatMap(({ checks }) =>
    checks.map(({ name, command }) => oneLine(`${name}: ${command}`, 200)),
  );

  const folders = new Set(paths.flatMap((path) => foldersUpFrom(posix.dirname(path))));
  const files: string[] = [];
  for (const path of (await tree.entries()).keys()) {
    const name = path.slice(path.lastIndexOf("/") + 1);
    if (!(LINT_FILE.test(name) || SHARED_FILE.test(name)) || !folders.has(posix.dirname(path))) continue;
    const text = (await readText(tree, path)) ?? "";
    const sections = text.split(/^(?=\[)/m).filter((section) => LINT_FILE.test(name) || LINT_SECTION.test(section));
    if (sections.length > 0) files.push(`${path}: ${oneLine(sections.join(""), LINT.characters)}`);
  }
  return [...new Set(commands), ...files.slice(0, LINT.files)].slice(0, 3 * LINT.files).join("\n");
}
