import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { chown, mkdir, mkdtemp, readFile, realpath, rename, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { explain, PullwrightError } from "../../domain/errors.js";
import { freePort, type PartSpec } from "./part.js";

const NOBODY = 65_534;
const USER = "pullwright";

/** Makes the cluster at the first start, and says how to run it on loopback. `programs` is the folder of `initdb`. */
export async function localPostgres(programs: string, fleetFolder: string) {
  // PostgreSQL refuses to run as root.
  const account = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  const folder = await ownFolder(join(fleetFolder, "postgres"), account);
  const [data, passwordFile] = [join(folder, "data"), join(folder, "password")];
  const variables = { PATH: "/usr/bin:/bin", LC_ALL: "C" };
  if (!existsSync(data)) {
    const draft = `${data}.part`;
    await rm(draft, { recursive: true, force: true });
    await rm(passwordFile, { force: true });
    await writeFile(passwordFile, randomBytes(24).toString("hex"), { mode: 0o600, flag: "wx" });
    if (account) await chown(passwordFile, account.uid, account.gid);
    const options = ["-D", draft, "-U", USER, "-E", "UTF8", "--auth=scram-sha-256", `--pwfile=${passwordFile}`];
    await promisify(execFile)(join(programs, "initdb"), options, { ...account, cwd: "/", env: variables }).catch(
      (error: unknown) => {
        throw new PullwrightError("config", `PostgreSQL's files could not be made: ${explain(error)}`);
      },
    );
    await rename(draft, data);
  }
  const port = await freePort();
  const settings = [`port=${port}`, "listen_addresses=127.0.0.1", "unix_socket_directories=", "max_connections=300"];
  const part: Omit<PartSpec, "logFile"> = {
    name: "PostgreSQL",
    argv: [join(programs, "postgres"), "-D", data, ...settings.flatMap((setting) => ["-c", setting])],
    variables,
    account,
    ready: /ready to accept connections/,
    stopSignal: "INT",
  };
  const password = await readFile(passwordFile, "utf8");
  return { part, passwordFile, password, url: `postgresql://${USER}@127.0.0.1:${port}/postgres` };
}

/** Another account cannot enter the state folder, so its folder lies outside, and `place` links to it. */
async function ownFolder(place: string, account: PartSpec["account"]): Promise<string> {
  if (!account) {
    await mkdir(place, { recursive: true, mode: 0o700 });
  } else if (!existsSync(place)) {
    const outside = await mkdtemp("/var/tmp/pullwright-fleet-");
    await chown(outside, account.uid, account.gid);
    await rm(place, { force: true });
    await symlink(outside, place);
  }
  return realpath(place);
}
