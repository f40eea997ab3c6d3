import { execFile } from "node:child_process";
import { mkdirSync, realpathSync, rmdirSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import { PullwrightError } from "../domain/errors.js";
import { shellQuote } from "../domain/text.js";
import type { Host } from "../ports/host.js";
import type { Mount, Sandbox, SandboxCommand } from "../ports/sandbox.js";
import { asset } from "./assets.js";
import { type Backend, createSandboxOn, requirePlatform } from "./backend.js";
import type { OpenEgress } from "./egress/egress.js";
import { entryArguments } from "./entry.js";
import { createDiskMeter, writableFolders } from "./limits/disk.js";
import { createGroupMeter } from "./limits/process-group.js";
import { listeningPorts, pathTranslator, seatbeltProfile } from "./seatbelt-profile.js";
import type { Launch } from "./supervisor.js";
import { attempt, readSystemFile } from "./system-files.js";
import { secretsBelow } from "./system-mounts.js";
import { makeTemporaryFolder, removalOf } from "./temporary-folders.js";

type Folder = Exclude<Mount, { kind: "overlay" }>;

/** Starts a process group and notes its number. macOS has no `setsid`, but it does have Perl. */
const IN_NEW_GROUP = 'setpgrp; open my $file, ">", shift or die $!; print $file $$; close $file; exec @ARGV';
const HOMEBREW_DATA = ["/usr/local/var", "/opt/homebrew/var"];

/** Seatbelt has no mounts. Paths are rewritten to the real folders on the way in, and back in the output. */
export function createSeatbeltSandbox({ host }: { readonly host: Host }): Sandbox {
  const backend: Backend = {
    name: "seatbelt",
    loopback: "shared",

    async launch(command, egress) {
      requirePlatform(host, "darwin", "seatbelt");
      const folders = command.mounts.map(realFolder);
      const { stdout } = await promisify(execFile)("/usr/sbin/netstat", ["-an", "-p", "tcp"]);
      const closedPorts = listeningPorts(stdout).filter((port) => port !== egress?.port);
      return launchIn(await makeTemporaryFolder(), { command, egress, folders, closedPorts });
    },

    caveats: async () => [
      "Commands share the Mac's loopback. Ports that were listening when a command began are closed to it; later ones are not.",
      "A process that leaves its process group stays confined, but escapes the limits and can outlive the command.",
      "Paths such as /workspace are rewritten in arguments, variables and output, but not inside files.",
    ],
  };
  return createSandboxOn(backend, host);
}

interface Plan {
  readonly command: SandboxCommand;
  readonly egress: OpenEgress | undefined;
  readonly folders: readonly Folder[];
  readonly closedPorts: readonly number[];
}

function launchIn(own: string, { command, egress, folders: given, closedPorts }: Plan): Launch {
  const [temporary, groupFile] = [join(own, "tmp"), join(own, "group")];
  mkdirSync(temporary);
  const folders: Folder[] = [{ kind: "write", source: temporary, target: "/tmp" }, ...given];
  const inward = pathTranslator(new Map(folders.map(({ source, target }) => [target, source])));
  const variables = Object.entries({ TMPDIR: "/tmp", ...command.variables }).map(([name, text]) => [
    name,
    inward(text),
  ]);
  const translated = {
    argv: command.argv.map(inward),
    cwd: inward(command.cwd),
    variables: Object.fromEntries(variables),
  };
  const script = realpathSync(asset("enter.sh"));
  const prefixes = given.filter(({ source, target }) => source === target).map(({ source }) => source);
  const profile = seatbeltProfile({
    folders: [
      ...[script, ...(egress ? [egress.caBundle] : [])].map((path) => ({ path, writable: false })),
      ...folders.map(({ source, kind }) => ({ path: source, writable: kind === "write" })),
    ],
    hidden: [...HOMEBREW_DATA, ...["/usr/local", ...prefixes].flatMap(secretsBelow).map(({ path }) => path)],
    closedPorts,
  });
  const entry = entryArguments(
    script,
    { ...command, ...translated },
    { variables: egress?.variables, ownProcessCount: false },
  );
  const unlinks = linkNestedFolders(given).map((link) => `[ ! -L ${shellQuote(link)} ] || rm ${shellQuote(link)}`);

  return {
    argv: ["/usr/bin/perl", "-e", IN_NEW_GROUP, groupFile, "/usr/bin/sandbox-exec", "-p", profile, ...entry],
    cleanUp: [`kill -s KILL -- "-$(cat ${shellQuote(groupFile)})"`, ...unlinks, removalOf(own)].join("\n"),
    meters: async () => [
      createGroupMeter(Number(readSystemFile(groupFile)), command.limits),
      createDiskMeter({ ...command.limits, folders: writableFolders(folders) }),
    ],
    rewriteOutput: pathTranslator(new Map(folders.map(({ source, target }) => [source, target]))),
    explainFailure: (output) =>
      new PullwrightError("sandbox", `Seatbelt did not start: ${output}`, "Run Pullwright outside any other sandbox."),
  };
}

function realFolder(mount: Mount): Folder {
  if (mount.kind === "overlay") {
    throw new PullwrightError("sandbox", "Seatbelt cannot mount overlays.", 'Set sandbox.workspace to "copy".');
  }
  const source = realpathSync(mount.source);
  if (mount.source !== mount.target && shellQuote(source) !== source) {
    const cure = "Set PULLWRIGHT_HOME to a folder with no space or punctuation in its path.";
    throw new PullwrightError("sandbox", `${source} cannot stand for ${mount.target} in a shell command.`, cure);
  }
  return { ...mount, source };
}

/** A mount inside a writable one becomes a link, so that relative paths reach it too. Returns the links. */
function linkNestedFolders(folders: readonly Folder[]): string[] {
  return folders.flatMap(({ source, target }, index) => {
    const outer = folders.slice(0, index).findLast((folder) => target.startsWith(`${folder.target}/`));
    if (outer?.kind !== "write") return [];
    const link = join(outer.source, relative(outer.target, target));
    // An earlier command may have put a link of its own on the way.
    if (attempt(() => realpathSync(dirname(link))) !== dirname(link) || link === source) return [];
    attempt(() => rmdirSync(link));
    attempt(() => symlinkSync(source, link));
    return [link];
  });
}
