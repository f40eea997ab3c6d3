import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { userInfo } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const run = promisify(execFile);
const VERSION = "1.25.5";
const NOBODY = 65534;
// Not under the home folder or TMPDIR, which the unprivileged account may be unable to enter.
const CACHE = `/var/tmp/pullwright-gitea-${VERSION}-${userInfo().uid}`;

// The shell waits for its input to close, which happens however the parent ends.
const WATCHDOG = `
trap '' INT TERM HUP
"$@" </dev/null >web.log 2>&1 &
read -r _
kill -9 $!; wait $!
rm -rf "$HOME" || { sleep 2; rm -rf "$HOME"; }`;

function onPath(program: string) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.map((folder) => join(folder, program)).find((path) => fs.existsSync(path));
}

/** Several processes may install at once: each has its own prefix, and the last step is a rename. */
async function giteaProgram() {
  const installed = onPath("gitea");
  if (installed) return installed;
  fs.mkdirSync(CACHE, { recursive: true });
  if (fs.lstatSync(CACHE).uid !== userInfo().uid) throw new Error(`${CACHE} belongs to another user. Remove it.`);
  fs.chmodSync(CACHE, 0o755);
  const program = join(CACHE, "gitea");
  if (fs.existsSync(program)) return program;
  if (!onPath("micromamba")) throw new Error("These tests need gitea on PATH, or micromamba to install it with.");
  const scratch = fs.mkdtempSync(join(CACHE, "install-"));
  try {
    const where = ["--prefix", join(scratch, "prefix"), "--override-channels", "--channel", "conda-forge"];
    await run("micromamba", ["create", "--yes", "--quiet", "--no-deps", "--always-copy", ...where, `gitea=${VERSION}`]);
    fs.chmodSync(join(scratch, "prefix/bin/gitea"), 0o755);
    fs.renameSync(join(scratch, "prefix/bin/gitea"), program);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
  return program;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

const settings = (port: number, pageSize: number) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[oauth2]
ENABLED = false
[api]
MAX_RESPONSE_ITEMS = ${pageSize}
[webhook]
ALLOWED_HOST_LIST = loopback
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;

/** Runs an empty Gitea with one administrator, and gives that account's token. */
export async function startGiteaProcess(pageSize: number) {
  const program = await giteaProgram();
  const port = await freePort();
  const folder = fs.mkdtempSync("/tmp/pullwright-gitea-");
  fs.writeFileSync(join(folder, "app.ini"), settings(port, pageSize));
  // Gitea refuses to run as root.
  const account = userInfo().uid === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (account) for (const path of [folder, join(folder, "app.ini")]) fs.chownSync(path, NOBODY, NOBODY);
  const env = { PATH: process.env.PATH, HOME: folder, USER: account ? "nobody" : userInfo().username };
  const options = { ...account, cwd: folder, env };
  const common = ["--work-path", folder, "--config", join(folder, "app.ini")];

  const watchdog = spawn("sh", ["-c", WATCHDOG, "sh", program, ...common, "web"], {
    ...options,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const ended = once(watchdog, "exit");
  async function stop() {
    watchdog.stdin.end();
    await ended;
  }

  const url = `http://127.0.0.1:${port}`;
  try {
    await untilHealthy(url, join(folder, "web.log"));
    const admin = ["--admin", "--username", "root-admin", "--email", "admin@gitea.example", "--random-password"];
    const create = ["admin", "user", "create", ...admin, "--must-change-password=false", "--access-token"];
    const { stdout } = await run(program, [...common, ...create], options);
    const adminToken = /\b[0-9a-f]{40}\b/.exec(stdout)?.[0];
    if (!adminToken) throw new Error(`Gitea made no token: ${stdout}`);
    return { url, adminToken, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function untilHealthy(url: string, logFile: string) {
  const log = () => (fs.existsSync(logFile) ? fs.readFileSync(logFile, "utf8") : "");
  for (const deadline = Date.now() + 300_000; Date.now() < deadline; await sleep(100)) {
    if ((await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok) return;
    if (/\[F\]|Command error|Permission denied/.test(log())) break;
  }
  throw new Error(`Gitea did not start:\n${log()}`);
}
