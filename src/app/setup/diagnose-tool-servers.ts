import { chooseTools } from "../../agent/tools/outside-tools.js";
import { installationSettings } from "../../config/settings-files.js";
import { secretVariablesOf, type ToolServerSettings } from "../../config/tool-server-settings.js";
import type { Diagnosis } from "../../domain/diagnosis.js";
import { SHORTEST_SECRET } from "../../policy/redaction.js";
import type { Services } from "../services.js";
import { orProblem } from "./diagnose-connections.js";

/** Connects to every MCP server in the settings and looks for the named tools. It calls none of them. */
export async function diagnoseToolServers(services: Services, signal: AbortSignal): Promise<Diagnosis[]> {
  const { mcpServers, repositories = {} } = installationSettings(services.operator);
  const checks = Object.entries({ "": { mcpServers }, ...repositories }).flatMap(([glob, layer]) =>
    Object.entries(layer.mcpServers).map(([name, settings]) => {
      const subject = `MCP server ${name}${glob && ` for ${glob}`}`;
      return orProblem(subject, async () =>
        (await diagnose(services, name, settings, signal)).map((found) => ({ subject, ...found })),
      );
    }),
  );
  return (await Promise.all(checks)).flat();
}

type Found = Omit<Diagnosis, "subject">;

async function diagnose(services: Services, name: string, settings: ToolServerSettings, signal: AbortSignal) {
  const server = await services.toolServer(name, settings);
  const listed = await server.list(signal).finally(() => server.close());
  const { tools, problems } = chooseTools(name, settings, listed, services.redactor.text);
  const offered = tools.map(({ tool, writes }) => `${tool} (${writes ? "write" : "read"})`).join(", ");
  const cure = `Correct mcpServers.${name}.tools. The server has ${listed.map((tool) => tool.name).join(", ")}.`;
  const short = secretVariablesOf(settings).filter(
    (variable) => (services.host.variables[variable] ?? "").trim().length < SHORTEST_SECRET,
  );
  return [
    ...(offered ? [{ status: "ok", detail: `The agent gets ${offered}.` } satisfies Found] : []),
    ...problems.map((detail): Found => ({ status: "problem", detail, cure })),
    ...short.map((variable): Found => ({ status: "warning", detail: `${variable} is too short to be redacted.` })),
  ];
}
