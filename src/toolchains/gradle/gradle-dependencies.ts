import { join, posix } from "node:path";
import { PullwrightError } from "../../domain/errors.js";
import { clipMiddle } from "../../domain/text.js";
import type { Tree } from "../../ports/git.js";
import type { Host } from "../../ports/host.js";
import { environmentRoot, WORKSPACE_ROOT } from "../../workspace/workspace.js";
import { readAsset } from "../assets.js";
import { environmentNameOf } from "../folders.js";
import { chooseJdk, installedJdks, jdkRuntime, majorVersion, pinnedJava } from "../jvm/jdk.js";
import { INSTALL_FOLDER, openJvmEgress, PASSING_TROUBLE, writeEnvironmentFiles } from "../jvm/jvm-install.js";
import { mergeRuntimes } from "../programs.js";
import { hostsOfUrls, withoutLogin } from "../registry-urls.js";
import type { Dependencies, InstallStep } from "../toolchain.js";
import { blobIds, readText } from "../tree-files.js";
import { isBuildFile } from "./gradle-files.js";
import { builtInRepositories, findGradle, supportedJdks } from "./gradle-installation.js";
import { readGradleRegistries } from "./gradle-registries.js";
import { NO_CONFIGURATION_CACHE } from "./gradle-runner.js";

export interface GradleModuleSpec {
  readonly folder: string;
  readonly root: string;
  /** The build's scripts at the base commit. */
  readonly baseScripts: readonly string[];
  readonly hasSpotless: boolean;
}

const LANGUAGE_LEVEL = /\b(?:sourceCompatibility|targetCompatibility|options\.release)\b[^\n\d]{0,40}([\d._]+)/g;
const TOOLCHAIN = /\b(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)\)/g;

export async function gradleDependencies(host: Host, tree: Tree, spec: GradleModuleSpec): Promise<Dependencies> {
  const gradle = await findGradle(host, tree, spec.root);
  const files = (await tree.pathsIn(spec.root)).filter((path) => isBuildFile(path));
  const scripts = (await Promise.all(files.map((path) => readText(tree, path)))).join("\n");
  const levels = (pattern: RegExp) => [
    ...new Set([...scripts.matchAll(pattern)].flatMap((match) => majorVersion(match[1]) ?? [])),
  ];
  const jdks = await installedJdks(host);
  const { jdk, warnings } = chooseJdk(jdks, {
    pinned: await pinnedJava(tree, spec.root),
    releases: levels(LANGUAGE_LEVEL),
    ...supportedJdks(gradle),
  });
  const toolchains = jdks.filter(({ major }) => levels(TOOLCHAIN).includes(major));
  const missing = levels(TOOLCHAIN).filter((level) => !toolchains.some(({ major }) => major === level));
  const registries = await readGradleRegistries(host, spec.baseScripts);
  const environmentName = environmentNameOf("gradle", spec.root);
  const home = environmentRoot(environmentName);
  const properties = [
    ...registries.properties,
    ["org.gradle.java.installations.auto-download", "false"],
    ["org.gradle.java.installations.paths", toolchains.map((toolchain) => toolchain.home).join(",")],
    ["org.gradle.vfs.watch", "false"],
    ["org.gradle.welcome", "never"],
    ["kotlin.compiler.execution.strategy", "in-process"],
  ];
  const environmentFiles = {
    "bin/gradle": readAsset("gradle/gradle"),
    "home/gradle.properties": properties.map(([name, value]) => `${name}=${value}\n`).join(""),
    "home/mirrors.txt": registries.mirrors.map(withoutLogin).join("\n"),
    "home/init.d/repositories.gradle": readAsset("gradle/repositories.gradle"),
  };
  const runtime = {
    // The installation's init.d and gradle.properties may hold credentials.
    readable: [join(gradle.home, "bin"), join(gradle.home, "lib"), ...toolchains.map((toolchain) => toolchain.home)],
    path: [`${home}/bin`],
    variables: { PULLWRIGHT_GRADLE: join(gradle.home, "bin/gradle"), GRADLE_USER_HOME: `${home}/home` },
  };

  return {
    environmentName,
    fingerprint: [gradle.version, jdk.version, ...Object.values(environmentFiles), ...(await blobIds(tree, files))],
    keepInTree: [],
    installFolder: spec.root,
    runtime: mergeRuntimes(runtime, jdkRuntime(jdk)),
    warnings: [
      ...warnings,
      ...gradle.warnings,
      ...missing.map((level) => `The build asks for a Java ${level} toolchain, which is not installed.`),
    ],
    async sources() {
      const urls = [...registries.mirrors, ...registries.addresses, ...(await builtInRepositories(gradle))];
      return { hosts: hostsOfUrls(urls), credentials: registries.credentials };
    },
    async installTools(step) {
      await openJvmEgress(step);
      await writeEnvironmentFiles(step, home, environmentFiles);
    },
    install: (step) => fetchAll(step, spec),
  };
}

async function fetchAll(step: InstallStep, { folder, root, hasSpotless }: GradleModuleSpec) {
  const script = `${INSTALL_FOLDER}/fetch.gradle`;
  await step.workspace.writeFile(script, readAsset("gradle/fetch.gradle"));
  const { output } = await step.run(`gradle pullwrightFetch --init-script ${script} ${NO_CONFIGURATION_CACHE}`, {
    folder: root,
  });
  // What another project lacks for good is that project's trouble, and shows when its tests run.
  const own = `UNRESOLVED ${posix.join(WORKSPACE_ROOT, folder)}:`;
  const blocking = (output.match(/^UNRESOLVED .*/gm) ?? []).filter(
    (line) => line.startsWith(own) || PASSING_TROUBLE.test(line) || /Could not (GET|HEAD)/.test(line),
  );
  if (blocking.length > 0) {
    throw new PullwrightError(
      "environment",
      `Gradle could not fetch what the build needs.\n${clipMiddle([...new Set(blocking)].join("\n"), 3000)}`,
    );
  }
  // Spotless fetches its formatters as it runs.
  if (hasSpotless) await step.run("gradle spotlessCheck --continue", { folder: root, mayFail: true });
}
