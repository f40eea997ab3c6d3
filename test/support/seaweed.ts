import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AwsClient } from "aws4fetch";
import { makeFolder, removeFolder } from "./folders.js";
import { freePort } from "./gitea-process.js";

const KEYS = { accessKey: "made-up-access-key", secretKey: "made-up-secret-key" };

/** A real S3-compatible server on loopback, which checks signatures. */
export async function startSeaweed() {
  const folder = makeFolder();
  const identities = [{ name: "test", credentials: [KEYS], actions: ["Admin", "Read", "Write", "List"] }];
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities }));
  const names = ["s3", "master", "volume", "filer"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await Promise.all(names.map(() => freePort()));
  const flags = [
    ...names.map((name, index) => `${name}=${ports[index]}`),
    ...["dir=.", "ip=127.0.0.1", "ip.bind=127.0.0.1", "master.telemetry=false", "master.peers=none"],
    ...["s3", "s3.config=s3.json", "s3.port.iceberg=0", "s3.localSocket=s3.sock", "filer.localSocket=filer.sock"],
    ...["master.volumeSizeLimitMB=64", "volume.max=40", "volume.minFreeSpace=10MiB"],
  ];
  const command = ["--pdeathsig=KILL", "weed", "server", ...flags.map((flag) => `-${flag}`)];
  const server = spawn("setpriv", command, { cwd: folder, stdio: "ignore" });
  const origin = `http://127.0.0.1:${ports[0]}`;
  const keys = { accessKeyId: KEYS.accessKey, secretAccessKey: KEYS.secretKey };
  const client = new AwsClient({ ...keys, service: "s3", region: "us-east-1", retries: 0 });
  const url = `${origin}/pullwright`;
  while (!(await client.fetch(url, { method: "PUT" }).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error("SeaweedFS did not start. scripts/test-programs installs it.");
    await sleep(200);
  }
  return {
    /** An empty bucket. */
    url,
    client,
    variables: { PULLWRIGHT_ARTIFACTS_ACCESS_KEY: KEYS.accessKey, PULLWRIGHT_ARTIFACTS_SECRET_KEY: KEYS.secretKey },
    async names(prefix: string) {
      const listing = await (await client.fetch(`${url}?list-type=2&prefix=${prefix}/`)).text();
      return [...listing.matchAll(/<Key>([^<]*[^/])<\/Key>/g)].map((match) => match[1] as string);
    },
    async stop() {
      if (server.kill("SIGKILL")) await once(server, "exit");
      removeFolder(folder);
    },
  };
}
