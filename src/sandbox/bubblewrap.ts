import { statSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { isErrorOfKind } from "../domain/errors.js";
import type { Host } from "../ports/host.js";
import type { Sandbox, SandboxCommand } from "../ports/sandbox.js";
import { type Backend, createSandboxOn, remembered, requirePlatform, shellCommand } from "./backend.js";
import {
  type BubblewrapFeatures,
  bubblewrapArguments,
  featuresIn,
  memoryFolders,
  type View,
} from "./bubblewrap-arguments.js";
import { explainBubblewrap, findRestrictions, missingBubblewrap } from "./bubblewrap-failures.js";
import { forwardingTo } from "./egress/forwarding.js";
import { createCgroup, findCgroupParents } from "./limits/cgroups.js";
import { createDiskMeter, writableFolders } from "./limits/disk.js";
import { createProcessMeter, ProcessNamespace } from "./limits/processes.js";
import type { Meter } from "./supervisor.js";
import { findSystemView } from "./system-mounts.js";
import { withTemporaryFolder } from "./temporary-folders.js";

const report = z.object({ "child-pid": z.int().min(2) });

/** If the machine runs out of memory, the kernel should pick the command and not the harness. */
const DIE_FIRST = "{ echo 1000 >/proc/self/oom_score_adj || :; } 2>/dev/null";

const CAVEATS = {
  noCgroup:
    "This user cannot make cgroups, so memory is checked ten times a second and a command can briefly pass its limit.",
  nestedNamespaces: "This bubblewrap cannot stop a command from making user namespaces. Release 0.8 and later can.",
  root: "Pullwright runs as root, so a command owns root's files in the folders that it can see. Prefer an ordinary user.",
};

/** A way of using bubblewrap: to hold the command itself, or a stronger sandbox that holds it. */
export interface Layout {
  readonly name: string;
  /** Where, inside bubblewrap, the command's files are. */
  readonly root: string;
  /** Host processes and threads that are not the command's. */
  readonly ownThreads: number;
  arrange(command: SandboxCommand, view: View): Promise<{ arguments: string[]; cleanUp?: string }>;
  caveats(features: BubblewrapFeatures): string[];
}

export interface BubblewrapOptions {
  readonly host: Host;
  /** Where overlays will keep their changes. Its file system may refuse what the temporary folder's allows. */
  readonly stateFolder?: string;
}

export function createBubblewrapSandbox(options: BubblewrapOptions): Sandbox {
  return createSandboxInBubblewrap(options, {
    name: "bubblewrap",
    root: "",
    ownThreads: 0,
    arrange: async (command, view) => ({ arguments: bubblewrapArguments(command, view) }),
    caveats: (features) => (features.disableUserns ? [] : [CAVEATS.nestedNamespaces]),
  });
}

export function createSandboxInBubblewrap({ host, stateFolder }: BubblewrapOptions, layout: Layout): Sandbox {
  const machine = remembered(() => inspect(host, layout.name));
  const backend: Backend = {
    name: layout.name,
    loopback: "own",

    async launch(command, egress) {
      const { program, features, system, cgroupParents } = await machine();
      const arranged = await layout.arrange(command, { system, features, forwarding: forwardingTo(egress) });
      const limits = { ...command.limits, processes: command.limits.processes + layout.ownThreads };
      const cgroup = cgroupParents && createCgroup(cgroupParents, limits);
      return {
        argv: [program, ...arranged.arguments],
        prepare: cgroup ? `${DIE_FIRST} && ${cgroup.join}` : DIE_FIRST,
        cleanUp: [cgroup?.remove, arranged.cleanUp].join("\n"),
        async meters(started) {
          const namespace = new ProcessNamespace(report.parse(JSON.parse(await started.report()))["child-pid"]);
          const disk = diskMeterFor(command, namespace, layout.root);
          return [createProcessMeter(namespace, command, !cgroup), ...(cgroup ? [cgroup] : []), disk];
        },
        explainFailure: (output) => explainBubblewrap(program, output, findRestrictions()),
      };
    },

    mountsOverlays: async (run) => (await machine()).features.overlay && mountsOverlays(run, stateFolder),

    async caveats() {
      const { features, cgroupParents } = await machine();
      return [
        ...(cgroupParents ? [] : [CAVEATS.noCgroup]),
        ...layout.caveats(features),
        ...(process.getuid?.() === 0 ? [CAVEATS.root] : []),
      ];
    },
  };
  return createSandboxOn(backend, host);
}

async function inspect(host: Host, name: string) {
  requirePlatform(host, "linux", name);
  const program = await host.which("bwrap");
  if (!program) throw missingBubblewrap();
  const features = featuresIn((await host.ask([program, "--help"])) ?? "");
  // A set-user-ID bubblewrap lists these options but refuses them.
  const isSetuid = (statSync(program).mode & 0o4000) !== 0;
  return {
    program,
    features: isSetuid ? featuresIn("") : features,
    system: findSystemView(),
    cgroupParents: findCgroupParents(),
  };
}

function diskMeterFor({ limits, mounts }: SandboxCommand, namespace: ProcessNamespace, root: string): Meter {
  return createDiskMeter({
    diskMb: limits.diskMb,
    folders: writableFolders(mounts),
    privateFilesystems: [
      ...memoryFolders(mounts),
      ...mounts.filter((mount) => mount.kind === "overlay" && !mount.upper).map(({ target }) => target),
    ].map((folder) => namespace.pathTo(root + folder)),
    openFiles: () => namespace.openFiles(),
  });
}

/** The kernel, or the filesystem below, may refuse what bubblewrap offers. */
function mountsOverlays(run: Sandbox["run"], parent: string | undefined): Promise<boolean> {
  return withTemporaryFolder(async (folder) => {
    const [layer, changes, work] = [join(folder, "layer"), join(folder, "changes"), join(folder, "work")];
    await Promise.all([mkdir(join(layer, "old"), { recursive: true }), mkdir(changes), mkdir(work)]);
    const mounts = [{ kind: "overlay", layers: [layer], upper: { changes, work }, target: "/tree" }] as const;
    try {
      return (await run(shellCommand("rmdir /tree/old && mkdir /tree/old", { mounts }))).exitCode === 0;
    } catch (error) {
      if (isErrorOfKind(error, "sandbox")) return false;
      throw error;
    }
  }, parent);
}
