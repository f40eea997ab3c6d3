import { posix } from "node:path";
import { PullwrightError } from "../../domain/errors.js";
import { shellQuote } from "../../domain/text.js";
import type { Tree } from "../../ports/git.js";
import type { Host } from "../../ports/host.js";
import { environmentRoot, WORKSPACE_ROOT } from "../../workspace/workspace.js";
import { readAsset } from "../assets.js";
import { environmentNameOf } from "../folders.js";
import { chooseJdk, installedJdks, jdkRuntime, majorVersion, pinnedJava } from "../jvm/jdk.js";
import { INSTALL_FOLDER, openJvmEgress, PASSING_TROUBLE, writeEnvironmentFiles } from "../jvm/jvm-install.js";
import { mergeRuntimes } from "../programs.js";
import { hostsOfUrls } from "../registry-urls.js";
import type { Dependencies, InstallStep } from "../toolchain.js";
import { blobIds } from "../tree-files.js";
import type { MavenCommand } from "./maven-command.js";
import { builtInRepositories, findMaven } from "./maven-installation.js";
import { errorLines } from "./maven-report.js";
import { ALLOW_NO_MATCH } from "./maven-runner.js";
import {
  credentialsFor,
  openMirrors,
  readMavenSettings,
  repositoriesIn,
  sandboxSettingsXml,
  settingsWarnings,
} from "./maven-settings.js";
import { compilerLevels, type Reactor, readReactor } from "./reactor.js";
import { textAt } from "./xml-tree.js";

export interface MavenModuleSpec {
  readonly folder: string;
  readonly root: string;
  /** As the base commit has it. */
  readonly reactor: Reactor;
  readonly command: MavenCommand;
  /** What the checks, the formatter and configured commands call. */
  readonly goals: readonly string[];
}

const UNRESOLVED =
  /^\[ERROR\] .*(could not be resolved|Could not (resolve|transfer|find artifact)|Non-resolvable|Unable to (resolve|generate classpath)|Failed to read artifact).*/gim;

export async function mavenDependencies(host: Host, tree: Tree, spec: MavenModuleSpec): Promise<Dependencies> {
  const { root, command, goals } = spec;
  const [maven, reactor] = await Promise.all([findMaven(host, tree, root), readReactor(tree, root)]);
  const releases = compilerLevels(reactor).flatMap((level) => majorVersion(level) ?? []);
  const { jdk, warnings } = chooseJdk(await installedJdks(host), { pinned: await pinnedJava(tree, root), releases });
  const settings = await readMavenSettings(host, maven.home);
  const recipe = [...command.assignments, ...command.options, command.phase, ...goals].join(" ");
  // Modules that are tested with other options need other plugins.
  const environmentName = environmentNameOf("maven", recipe === "test" ? root : `${root} ${recipe}`);
  const home = environmentRoot(environmentName);
  const configuration = await tree.pathsIn(posix.join(root, ".mvn"));
  const inputs = await blobIds(tree, [
    ...[...reactor.keys()].map((folder) => posix.join(folder, "pom.xml")),
    ...configuration,
  ]);
  // Most of a short build's time goes into optimising Maven itself.
  const variables = { PULLWRIGHT_MAVEN: maven.path, MAVEN_OPTS: "-XX:TieredStopAtLevel=1" };

  return {
    environmentName,
    fingerprint: [maven.version, jdk.version, recipe, sandboxSettingsXml(settings), ...inputs],
    keepInTree: [],
    installFolder: root,
    runtime: mergeRuntimes({ path: [`${home}/bin`], variables }, jdkRuntime(jdk), { readable: maven.runtime.readable }),
    warnings: [...warnings, ...maven.warnings, ...settingsWarnings(settings)],
    async sources() {
      const mirrors = openMirrors(settings);
      const central = mirrors.some((mirror) => mirror.ofCentral) ? [] : await builtInRepositories(maven);
      const machines = [...mirrors, ...repositoriesIn(settings.profiles), ...central];
      // A repository that base's POMs name gets its credential, but only the operator can allow its host.
      const credentials = credentialsFor(settings, [...machines, ...repositoriesIn([...spec.reactor.values()])]);
      return { hosts: hostsOfUrls(machines.map(({ url }) => url)), credentials };
    },
    async installTools(step) {
      await openJvmEgress(step);
      await step.workspace.writeFile(`${INSTALL_FOLDER}/settings.xml`, sandboxSettingsXml(settings, step.egress.port));
      await writeEnvironmentFiles(step, home, {
        "bin/mvn": readAsset("maven/mvn"),
        "settings.xml": sandboxSettingsXml(settings),
      });
    },
    install: (step) => rehearse(step, spec, reactor),
  };
}

/**
 * Plugins fetch what they need only as they run, so the build is run once, past any compile error.
 * Surefire fetches its provider only when it finds a test class, so each module is given an empty one to run.
 */
async function rehearse(step: InstallStep, { folder, root, command, goals }: MavenModuleSpec, reactor: Reactor) {
  await step.workspace.writeFile(`${INSTALL_FOLDER}/Rehearsal.java`, "package pullwright; public class Rehearsal {}");
  const outputs = [...reactor]
    .filter(([, pom]) => textAt(pom, "packaging") !== "pom")
    .map(([module]) => shellQuote(posix.join(WORKSPACE_ROOT, module, "target/test-classes")));
  await step.run(
    `cd ${INSTALL_FOLDER} && javac -d classes Rehearsal.java && for folder in ${outputs.join(" ")}; do mkdir -p "$folder" && cp -R classes/. "$folder"; done`,
  );

  const own = `--no-transfer-progress --fail-never -Dstyle.color=never -Dmaven.compiler.failOnError=false -Dmaven.test.failure.ignore=true -Dsurefire.useModulePath=false ${ALLOW_NO_MATCH}`;
  const maven = [...command.assignments, "mvn", ...command.options, own, "-Dtest=Rehearsal -Dit.test=Rehearsal"].join(
    " ",
  );
  const { output } = await step.run(`${maven} ${command.phase}`, { folder: root });
  // What another module lacks for good is that module's trouble, and shows when its tests run.
  const name = textAt(reactor.get(folder), "artifactId");
  const blocks = (error: string) =>
    PASSING_TROUBLE.test(error) ||
    /Could not transfer/.test(error) ||
    !/ on project /.test(error) ||
    error.includes(` on project ${name}:`);
  if (output.match(UNRESOLVED)?.some(blocks)) {
    throw new PullwrightError("environment", `Maven could not fetch what the build needs.\n${errorLines(output)}`);
  }
  // Each by itself, since a goal that finds fault stops those after it.
  for (const goal of goals) await step.run(`${maven} ${goal}`, { folder: root, mayFail: true });
}
