import { KeyObject, randomBytes, webcrypto } from "node:crypto";
import { isIP } from "node:net";
import { DAY_MS } from "../../domain/durations.js";

const KEY = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

/** A certificate authority that lasts for one proxy. Its key is never written down. */
export interface Authority {
  readonly certificate: string;
  /** A server's key and certificate, in PEM. */
  issue(hosts: readonly string[]): Promise<{ key: string; cert: string }>;
}

export async function createAuthority(): Promise<Authority> {
  // Slow to load, and needed only for private registries.
  const x509 = await import("@peculiar/x509");
  const crypto = webcrypto as Parameters<typeof x509.X509CertificateGenerator.create>[1];
  const newKeys = (extractable: boolean) => webcrypto.subtle.generateKey(KEY, extractable, ["sign", "verify"]);
  const keys = await newKeys(false);
  const issuer = `CN=Pullwright proxy ${randomBytes(4).toString("hex")}`;

  // Python's strict checks demand the key identifiers.
  const sign = async (subject: string, publicKey: webcrypto.CryptoKey, uses: InstanceType<typeof x509.Extension>[]) => {
    const identifiers = [
      await x509.SubjectKeyIdentifierExtension.create(publicKey, false, crypto),
      await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey, false, crypto),
    ];
    const certificate = await x509.X509CertificateGenerator.create(
      {
        serialNumber: `01${randomBytes(15).toString("hex")}`,
        subject,
        issuer,
        notBefore: new Date(Date.now() - DAY_MS),
        notAfter: new Date(Date.now() + 30 * DAY_MS),
        signingAlgorithm: KEY,
        publicKey,
        signingKey: keys.privateKey,
        extensions: [...uses, ...identifiers],
      },
      crypto,
    );
    return certificate.toString("pem");
  };

  return {
    certificate: await sign(issuer, keys.publicKey, [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
    ]),

    async issue(hosts) {
      const { publicKey, privateKey } = await newKeys(true);
      const cert = await sign("CN=Registry", publicKey, [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension(hosts.map((value) => ({ type: isIP(value) ? "ip" : "dns", value }))),
      ]);
      return { cert, key: KeyObject.from(privateKey).export({ type: "pkcs8", format: "pem" }).toString() };
    },
  };
}
