import { posix } from "node:path";
import { settingsOf } from "../discovery.js";
import { foldersUpFrom, isWithin, normalFolder } from "../folders.js";
import type { DiscoveryContext } from "../toolchain.js";
import { isProjectFolder } from "../tree-files.js";
import { isRequirementsFile } from "./requirements.js";
import { PYTEST_FILES, TEST_FOLDER, USUAL_TEST_FILE } from "./roles.js";

const PACKAGE_FILES = ["pyproject.toml", "setup.py"];
const LOOSE_FILES = ["setup.cfg", "tox.ini", "manage.py", ...PYTEST_FILES];
/** The endings of sources, manifests and requirements. */
const OF_PYTHON = /\.(py|toml|cfg|ini|txt|in)$/i;
const SIDE_FOLDER = /(^|\/)(docs?|requirements|ci|benchmarks?)(\/|$)/;
const OTHER_CODE = /\.([cm]?[jt]sx?|go|rs|java|kt|c|cc|cpp|cs|rb|php|tf|sh)$/;
const NAMES_PYTHON_RUNNER = /\b(pytest|unittest|manage\.py)\b/;

/** The folders that hold a Python project, with a manifest or without. */
export async function moduleFolders({ tree, settings }: DiscoveryContext): Promise<string[]> {
  const entries = await tree.entries();
  const all = await tree.pathsIn(".");
  const inProject = (path: string) => isProjectFolder(posix.dirname(path), settings);
  const paths = all.filter((path) => OF_PYTHON.test(path) && inProject(path));
  const sources = paths.filter((path) => path.endsWith(".py"));
  const withSources = new Set(sources.flatMap((path) => foldersUpFrom(posix.dirname(path))));
  const isPackage = (folder: string) => folder !== "." && entries.has(posix.join(folder, "__init__.py"));
  const holding = (isMarker: (name: string) => boolean) =>
    paths
      .filter((path) => isMarker(posix.basename(path)))
      .map((path) => posix.dirname(path))
      .filter((folder) => withSources.has(folder) && !TEST_FOLDER.test(folder) && !SIDE_FOLDER.test(folder));

  const configured = [".", ...Object.keys(settings.modules ?? {}).map(normalFolder)];
  const folders = new Set([
    ...holding((name) => PACKAGE_FILES.includes(name)).filter(
      (folder) => !isPackage(folder) || entries.has(`${folder}/pyproject.toml`),
    ),
    ...configured.filter((folder) => NAMES_PYTHON_RUNNER.test(settingsOf(settings, folder).test ?? "")),
  ]);
  const isCovered = (path: string) => foldersUpFrom(path).some((above) => folders.has(above));
  const tests = sources.filter((path) => USUAL_TEST_FILE.test(path));

  // Inside another project, such a folder stands alone only if it has tests and is no part of a package.
  for (const folder of holding((name) => LOOSE_FILES.includes(name) || isRequirementsFile(name)).sort(outerFirst)) {
    if (!isCovered(folder) || (!isPackage(folder) && tests.some((path) => isWithin(folder, path)))) folders.add(folder);
  }
  for (const folder of tests
    .filter((path) => !isCovered(path))
    .map((path) => homeOf(path, isPackage))
    .sort(outerFirst)) {
    if (!isCovered(folder)) folders.add(folder);
  }
  if (folders.size > 0 || sources.length === 0) return [...folders].sort();
  let others = 0;
  const isOutnumbered = all.some((path) => OTHER_CODE.test(path) && inProject(path) && ++others >= sources.length);
  return isOutnumbered ? [] : ["."];
}

const outerFirst = (first: string, second: string) => foldersUpFrom(first).length - foldersUpFrom(second).length;

/** The folder from which a test without a manifest imports its code. */
function homeOf(test: string, isPackage: (folder: string) => boolean): string {
  const start = posix.dirname(test);
  const outside = normalFolder(start.slice(0, TEST_FOLDER.exec(start)?.index));
  return foldersUpFrom(outside).find((folder) => !isPackage(folder) && posix.basename(folder) !== "src") ?? ".";
}
