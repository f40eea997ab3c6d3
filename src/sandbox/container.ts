import { randomUUID } from "node:crypto";
import { PullwrightError } from "../domain/errors.js";
import { oneLine, shellQuote } from "../domain/text.js";
import type { Host } from "../ports/host.js";
import type { Mount, Sandbox, SandboxCommand } from "../ports/sandbox.js";
import { asset, SANDBOX_USER } from "./assets.js";
import { type Backend, createSandboxOn, remembered, requirePlatform } from "./backend.js";
import { type Forwarding, forwardingTo } from "./egress/forwarding.js";
import { entryArguments, SPARE_PROCESSES } from "./entry.js";
import { createDiskMeter, writableFolders } from "./limits/disk.js";
import { ENTRY_SCRIPT, readOnly, withSecretsCovered } from "./system-mounts.js";

export interface ContainerOptions {
  readonly host: Host;
  readonly engine: "docker" | "podman";
  readonly runtime?: string | undefined;
  image(): Promise<string>;
}

interface Container extends Pick<ContainerOptions, "engine" | "runtime"> {
  readonly name: string;
  readonly image: string;
  /** Options that make the command the owner of the harness's files. */
  readonly identity: readonly string[];
  readonly forwarding: Forwarding;
}

const IMAGE_NAME = /^[a-z\d][\w.:/@-]{0,511}$/i;
/** Both engines copy the client's proxy settings, passwords included, into every container. */
const COPIED_VARIABLES = ["HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY"].flatMap((name) => [
  name,
  name.toLowerCase(),
]);
/** The image has its own. */
const IMAGE_FOLDER = /^\/(usr|bin|sbin|lib\w*|etc)(\/|$)/;

export function createContainerSandbox({ host, engine, runtime, image }: ContainerOptions): Sandbox {
  const machine = remembered(async () => {
    requirePlatform(host, "linux", engine);
    const program = await host.which(engine);
    if (!program) {
      throw new PullwrightError("sandbox", `${engine} is not on PATH.`, "Install it, or choose another sandbox.kind.");
    }
    return { program, image: checkedImage(await image()), identity: await identityFor(host, engine, program) };
  });

  const backend: Backend = {
    name: engine,
    loopback: "own",

    async launch(command, egress) {
      const { program, ...found } = await machine();
      const name = `pullwright-${randomUUID()}`;
      const container = { ...found, engine, runtime, name, forwarding: forwardingTo(egress) };
      return {
        argv: [program, ...containerArguments(command, container)],
        variables: host.variables,
        cleanUp: `${shellQuote(program)} rm --force --volumes ${name} >/dev/null`,
        meters: async () => [createDiskMeter({ ...command.limits, folders: writableFolders(command.mounts) })],
        explainFailure: (output) =>
          new PullwrightError(
            "sandbox",
            `${engine} did not start a container: ${output}`,
            `Check that \`${engine} run --rm --init ${found.image} /bin/sh -c :\` works for this user.`,
          ),
      };
    },

    caveats: async () => [
      `${engine} holds the memory and process limits, but does not report which one ended a command.`,
      "Processor time is limited for each process, not for the whole command.",
    ],
  };
  return createSandboxOn(backend, host);
}

function checkedImage(image: string): string {
  if (IMAGE_NAME.test(image)) return image;
  const cure = "Set sandbox.image to a name such as node:22.";
  throw new PullwrightError("config", `"${oneLine(image, 100)}" is not the name of an image.`, cure);
}

async function identityFor(host: Host, engine: ContainerOptions["engine"], program: string): Promise<string[]> {
  const own = ["--user", `${process.getuid?.()}:${process.getgid?.()}`];
  if (engine === "podman") return process.getuid?.() === 0 ? own : ["--userns", "keep-id", ...own];
  const security = await host.ask([program, "info", "--format", "{{.SecurityOptions}}"]);
  return security?.includes("rootless") ? ["--user", "0:0"] : own;
}

function containerArguments(command: SandboxCommand, container: Container): string[] {
  const { memoryMb, processes, diskMb } = command.limits;
  const { runtime, forwarding } = container;
  const mounts = [
    ...withSecretsCovered(command.mounts).filter(({ target }) => !IMAGE_FOLDER.test(target)),
    ...forwarding.mounts,
    readOnly(asset("enter.sh"), ENTRY_SCRIPT),
  ];
  const [shell = "", ...entry] = entryArguments(ENTRY_SCRIPT, command, { ...forwarding, ownProcessCount: false });
  return [
    ...["run", "--rm", "--interactive", "--init", "--name", container.name, "--hostname", SANDBOX_USER.hostname],
    ...["--network", "none", "--read-only", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"],
    ...[
      "--log-driver",
      "none",
      "--no-healthcheck",
      ...container.identity,
      ...(runtime ? [`--runtime=${runtime}`] : []),
    ],
    ...["--memory", `${memoryMb}m`, "--memory-swap", `${memoryMb}m`, "--pids-limit", `${processes + SPARE_PROCESSES}`],
    ...["--tmpfs", `/tmp:rw,exec,nosuid,mode=1777,size=${diskMb}m`, "--shm-size", `${diskMb}m`],
    ...COPIED_VARIABLES.flatMap((name) => ["--env", `${name}=`]),
    ...mounts.flatMap((mount) => ["--mount", mountOption(mount)]),
    ...["--entrypoint", shell, container.image, ...entry],
  ];
}

/** The option is a line of CSV, so a comma in a path must not start another field. */
function mountOption(mount: Mount): string {
  if (mount.kind === "overlay") {
    throw new PullwrightError("sandbox", "A container cannot mount overlays.", 'Set sandbox.workspace to "copy".');
  }
  return [
    "type=bind",
    `source=${mount.source}`,
    `target=${mount.target}`,
    ...(mount.kind === "read" ? ["readonly"] : []),
  ]
    .map((field) => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field))
    .join(",");
}
