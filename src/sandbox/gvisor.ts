import { realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PullwrightError } from "../domain/errors.js";
import type { Host } from "../ports/host.js";
import type { Sandbox } from "../ports/sandbox.js";
import { SANDBOX_USER } from "./assets.js";
import { type BubblewrapOptions, createSandboxInBubblewrap } from "./bubblewrap.js";
import { ISOLATION, mountArguments, treeArguments } from "./bubblewrap-arguments.js";
import { entryArguments } from "./entry.js";
import { ENTRY_SCRIPT, readOnly } from "./system-mounts.js";
import { makeTemporaryFolder, removalOf } from "./temporary-folders.js";

const ROOT = "/rootfs";
const RUNSC = "/runsc";
const BUNDLE = "/bundle";
/** gVisor's kernel and file server are Go programs with many threads. */
const OWN_THREADS = 96;

/** gVisor runs inside bubblewrap, which lays out its files, holds its limits and ends it with the harness. */
export function createGvisorSandbox(options: BubblewrapOptions): Sandbox {
  return createSandboxInBubblewrap(options, {
    name: "gvisor",
    root: ROOT,
    ownThreads: OWN_THREADS,
    caveats: () => [
      "Inside gVisor a command is user 0, without capabilities, so PostgreSQL will not start there.",
      "gVisor's own threads and memory count towards a command's limits, which are therefore approximate.",
    ],

    async arrange(command, view) {
      const runsc = await findRunsc(options.host);
      const tree = treeArguments(command, view, ROOT);
      const entry = entryArguments(ENTRY_SCRIPT, command, { ...view.forwarding, ownProcessCount: false });
      const bundle = await makeTemporaryFolder();
      await writeFile(join(bundle, "config.json"), JSON.stringify(specification(entry)));
      return {
        cleanUp: removalOf(bundle),
        arguments: [
          // These capabilities are runsc's, and reach no further than bubblewrap's user namespace.
          ...[...ISOLATION, "--uid", "0", "--gid", "0", "--cap-add", "ALL"],
          ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
          ...view.system.links.flatMap(({ path, destination }) => ["--symlink", destination, path]),
          ...[...view.system.mounts, readOnly(runsc, RUNSC), readOnly(bundle, BUNDLE)].flatMap(mountArguments),
          ...["--tmpfs", ROOT, ...["proc", "sys", "dev"].flatMap((name) => ["--dir", `${ROOT}/${name}`])],
          ...[...tree, "--remount-ro", ROOT, "--"],
          ...[RUNSC, "--root=/tmp/state", "--rootless", "--ignore-cgroups", "--network=none", "--overlay2=none"],
          ...[`--host-uds=${command.egress ? "open" : "none"}`, "run", `--bundle=${BUNDLE}`, "command"],
        ],
      };
    },
  });
}

async function findRunsc(host: Host): Promise<string> {
  const program = await host.which("runsc");
  if (program) return realpath(program);
  const cure = "Install it (`sudo apt-get install runsc`), or choose another sandbox.kind.";
  throw new PullwrightError("sandbox", "gVisor (runsc) is not on PATH.", cure);
}

/** An OCI runtime specification. Which folders are writable is already settled by bubblewrap's mounts. */
function specification(args: readonly string[]) {
  return {
    ociVersion: "1.0.2",
    hostname: SANDBOX_USER.hostname,
    root: { path: ROOT, readonly: false },
    process: { args, cwd: "/", env: [], user: { uid: 0, gid: 0 }, capabilities: {}, noNewPrivileges: true },
    mounts: [
      { destination: "/proc", type: "proc", source: "proc" },
      { destination: "/tmp", type: "bind", source: `${ROOT}/tmp`, options: ["rbind", "rw"] },
      { destination: "/dev/shm", type: "bind", source: `${ROOT}/dev/shm`, options: ["rbind", "rw"] },
    ],
    linux: { namespaces: ["pid", "network", "ipc", "uts", "mount"].map((type) => ({ type })) },
  };
}
