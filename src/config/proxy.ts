import { PullwrightError } from "../domain/errors.js";

/** The proxy that the usual variables name for `address`. This machine is always reached directly. */
export function proxyFor(address: string, variables: Readonly<Record<string, string | undefined>>): string | undefined {
  const url = new URL(address);
  const read = (name: string) => variables[name.toLowerCase()]?.trim() || variables[name]?.trim();
  const name = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const proxy = read(name);
  const exemptions = (read("NO_PROXY") ?? "").toLowerCase().split(/[\s,]+/);
  if (!proxy || isThisMachine(url) || exemptions.some((entry) => exempts(entry, url))) return undefined;
  const uri = proxy.includes("://") ? proxy : `http://${proxy}`;
  if (/^https?:/i.test(uri) && URL.canParse(uri)) return uri;
  throw new PullwrightError("config", `${name} is not an http or https address.`, "Write it like http://proxy:3128.");
}

const isThisMachine = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(hostname);

function exempts(entry: string, { hostname, port, protocol }: URL): boolean {
  if (entry === "*") return true;
  const suffix = `.${entry.replace(/^\*?\./, "")}`;
  const withPort = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
  return entry !== "" && [hostname, withPort].some((host) => `.${host}`.endsWith(suffix));
}
