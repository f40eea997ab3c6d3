// Stands in for llama-server. The "model" is `GGUF`, then JSON: the replies to give in order, or how to fail.
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const flag = (name) => process.argv[process.argv.indexOf(name) + 1];
const file = flag("--model");
const { replies = [], failure } = JSON.parse(readFileSync(file, "utf8").slice(4));
const log = (value) => appendFileSync(`${file}.log`, `${JSON.stringify(value)}\n`);
log({ pid: process.pid, variables: Object.keys(process.env) });
if (failure) {
  console.error(failure);
  process.exit(1);
}

createServer(async (request, response) => {
  const send = (status, body) => response.writeHead(status).end(JSON.stringify(body));
  if (request.url === "/health") return send(200, { status: "ok" });
  if (request.headers.authorization !== `Bearer ${process.env.LLAMA_API_KEY}`) return send(401, {});
  if (request.url === "/props") return send(200, { chat_template_caps: { supports_tool_calls: false } });
  const body = await json(request);
  if (request.url === "/apply-template") return send(200, { prompt: body.messages.map((m) => m.content).join("\n") });
  log(body);
  const content = replies.shift();
  if (content !== undefined) return send(200, { content, stop_type: "eos", tokens_evaluated: 90, tokens_predicted: 9 });
  const message = "request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it";
  send(400, { error: { code: 400, message, type: "exceed_context_size_error" } });
}).listen(Number(flag("--port")), flag("--host"));
