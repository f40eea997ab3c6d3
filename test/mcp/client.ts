import { Client, type RequestOptions, type Transport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";

/** The official client, on the newest protocol or with the handshake of 2025. */
export async function connect(transport: Transport, mode: "auto" | "legacy" = "auto") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  onTestFinished(() => client.close());
  await client.connect(transport);
  async function call(name: string, input: object = {}, options?: RequestOptions) {
    const { content, isError } = await client.callTool({ name, arguments: { ...input } }, options);
    const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
    return { text, isError };
  }
  return {
    client,
    call,
    json: async (name: string, input?: object, options?: RequestOptions) =>
      JSON.parse((await call(name, input, options)).text),
  };
}
