import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createSecureServer, type Http2Session, type ServerHttp2Stream } from "node:http2";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { temporaryFolder } from "../support/folders.js";
import { freePort } from "../support/gitea-process.js";

const UNAUTHENTICATED = { ":status": 200, "content-type": "application/grpc", "grpc-status": "16" };

/** Temporal's development server has neither TLS nor keys. This stands before it, and asks for a certificate and a key. */
export async function startTlsProxy(upstream: string, apiKey: string) {
  const cwd = temporaryFolder();
  const issue = (name: string, ...more: string[]) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    execFileSync("openssl", ["req", "-x509", ...key, "-out", `${name}.crt`, "-subj", `/CN=${name}`, ...more], {
      cwd,
      stdio: "pipe",
    });
  };
  issue("ca");
  const extensions = ["subjectAltName=DNS:localhost", "basicConstraints=CA:false"].flatMap((it) => ["-addext", it]);
  issue("peer", "-CA", "ca.crt", "-CAkey", "ca.key", ...extensions);
  const [caFile, certFile, keyFile] = [join(cwd, "ca.crt"), join(cwd, "peer.crt"), join(cwd, "peer.key")];
  const [ca, cert, key] = [caFile, certFile, keyFile].map((path) => readFileSync(path));

  const port = await freePort();
  const behind = connect(`http://${upstream}`).on("error", () => {});
  const sessions = new Set<Http2Session>();
  const server = createSecureServer({ ca, cert, key, requestCert: true, rejectUnauthorized: true });
  server.on("session", (session) => sessions.add(session));
  server.on("stream", (front: ServerHttp2Stream, headers) => {
    front.on("error", () => {});
    if (headers.authorization !== `Bearer ${apiKey}`) return front.respond(UNAUTHENTICATED, { endStream: true });
    const back = behind.request({ ...headers, ":scheme": "http" }).on("error", () => front.destroy());
    let trailers = {};
    back.on("trailers", (given) => {
      trailers = given;
    });
    back.on("response", (answer) => {
      if (front.destroyed) return;
      if (answer["grpc-status"]) return front.respond(answer, { endStream: true });
      front.respond(answer, { waitForTrailers: true });
      back.pipe(front.on("wantTrailers", () => front.sendTrailers(trailers)));
    });
    front.on("close", () => back.destroy()).pipe(back);
  });

  const listen = () => once(server.listen(port, "127.0.0.1"), "listening");
  async function close() {
    for (const session of sessions) session.destroy();
    await new Promise((resolve) => server.close(resolve));
  }
  onTestFinished(() => close().then(() => behind.destroy()));
  await listen();
  return {
    listen,
    close,
    variables: {
      PULLWRIGHT_TEMPORAL_ADDRESS: `localhost:${port}`,
      PULLWRIGHT_TEMPORAL_API_KEY: apiKey,
      PULLWRIGHT_TEMPORAL_CA_FILE: caFile,
      PULLWRIGHT_TEMPORAL_CERT_FILE: certFile,
      PULLWRIGHT_TEMPORAL_KEY_FILE: keyFile,
    },
  };
}
