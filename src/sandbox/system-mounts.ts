import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Mount } from "../ports/sandbox.js";
import { asset, HARNESS_FOLDER } from "./assets.js";

export const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];

/** What programs need of /etc. The rest may hold secrets, so it is absent. */
const SYSTEM_SETTINGS = [
  ...["alternatives", "ld.so.cache", "localtime", "os-release", "debian_version", "protocols", "services"],
  ...["mime.types", "fonts", "terminfo", "ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "crypto-policies"],
  ...["pki/ca-trust/extracted", "pki/tls/certs", "pki/tls/openssl.cnf", "pki/java", "ca-certificates/extracted"],
  ...["maven/m2.conf", "maven/logging", "m2.conf"],
].map((name) => `/etc/${name}`);
const JAVA_SETTINGS = /^java(-?\d[\w.-]*)?$/;
const MADE_UP_SETTINGS = ["passwd", "group", "hosts", "nsswitch.conf"];

/** Files below a toolchain's prefix that may hold a registry's password, each with its harmless stand-in. */
const SECRET_SETTINGS = {
  "etc/npmrc": "blank",
  "etc/gitconfig": "blank",
  "lib/node_modules/npm/npmrc": "blank",
  "pip.conf": "blank",
  "conf/settings.xml": "blank-settings.xml",
  "share/maven/conf/settings.xml": "blank-settings.xml",
};

export const ENTRY_SCRIPT = `${HARNESS_FOLDER}/enter.sh`;

export interface SystemView {
  readonly mounts: readonly Mount[];
  readonly links: readonly { readonly path: string; readonly destination: string }[];
}

export const readOnly = (source: string, target = source): Mount => ({ kind: "read", source, target });

/** What every Linux sandbox sees of the host. */
export function findSystemView(): SystemView {
  const java = readdirSync("/etc").filter((name) => JAVA_SETTINGS.test(name));
  const present = [...SYSTEM_FOLDERS, ...SYSTEM_SETTINGS, ...java.map((name) => `/etc/${name}`)].filter(existsSync);
  // A link costs less than a mount, and a time zone is named by where its link points.
  const isLink = (path: string) => lstatSync(path).isSymbolicLink() && realpathSync(path).startsWith("/usr/");
  return {
    links: present.filter(isLink).map((path) => ({ path, destination: readlinkSync(path) })),
    mounts: [
      ...present.filter((path) => !isLink(path)).map((path) => readOnly(path)),
      ...MADE_UP_SETTINGS.map((name) => readOnly(asset(`etc/${name}`), `/etc/${name}`)),
      ...["/usr", "/usr/local"].flatMap(coversBelow),
      readOnly(asset("enter.sh"), ENTRY_SCRIPT),
    ],
  };
}

/** Follows each toolchain's mount, which keeps the host's path, with covers for its secret settings. */
export function withSecretsCovered(mounts: readonly Mount[]): Mount[] {
  return mounts.flatMap((mount) =>
    mount.kind === "read" && mount.source === mount.target ? [mount, ...coversBelow(mount.source)] : [mount],
  );
}

/** The files below a toolchain's prefix that no command may read. */
export function secretsBelow(prefix: string): { readonly path: string; readonly standIn: string }[] {
  return Object.entries(SECRET_SETTINGS)
    .map(([name, standIn]) => ({ path: join(prefix, name), standIn: asset(standIn) }))
    .filter(({ path }) => existsSync(path) && realpathSync(path).startsWith(`${realpathSync(prefix)}/`));
}

function coversBelow(prefix: string): Mount[] {
  return secretsBelow(prefix).map(({ path, standIn }) => readOnly(standIn, path));
}
