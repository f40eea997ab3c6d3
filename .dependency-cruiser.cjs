/** Each layer may import only those after it. Folders on one line may not import each other. */
const LAYERS = [
  ["cli", "server", "mcp", "acp"],
  ["app"],
  ["engine"],
  ["fix", "review", "campaign", "evaluation"],
  ["agent"],
  ["proof"],
  ["policy"],
  ["codebase"],
  ["toolchains"],
  ["workspace"],
  ["ports"],
  ["config"],
  ["domain"],
];
const VOCABULARY = ["ports", "config", "domain"];
const ADAPTERS = [
  "models",
  "sandbox",
  "git",
  "host",
  "http",
  "notifiers",
  "forges",
  "trackers",
  "store",
  "telemetry",
  "tool-servers",
];
const COMPOSITION_ROOT = "^src/app/compose/";

/** The one way from an entry point to another: a command starts it, through one file. */
const STARTS = { serve: "server/server", mcp: "mcp/(stdio|http)", acp: "acp/agent" };
const commandFile = (name) => `^src/cli/commands/${name}\\.ts$`;

const folders = (names) => `^src/(${names.join("|")})/`;
const onlyImports = (folder, allowed) => ({
  name: `${folder}-imports-downward`,
  severity: "error",
  from: { path: folders([folder]), pathNot: [COMPOSITION_ROOT, ...Object.keys(STARTS).map(commandFile)] },
  to: { path: "^src/", pathNot: folders([folder, ...allowed]) },
});

module.exports = {
  forbidden: [
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    { name: "resolvable", severity: "error", from: {}, to: { couldNotResolve: true } },
    {
      name: "known-folders",
      severity: "error",
      from: { path: "^src/", pathNot: folders([...LAYERS.flat(), ...ADAPTERS]) },
      to: {},
    },
    {
      name: "root-below-entry-points",
      severity: "error",
      from: { path: COMPOSITION_ROOT },
      to: { path: folders(LAYERS[0]) },
    },
    ...Object.entries(STARTS).map(([command, entry]) => ({
      name: `${command}-only-starts-its-server`,
      severity: "error",
      from: { path: commandFile(command) },
      to: { path: "^src/", pathNot: [`^src/${entry}\\.ts$`, folders(["cli", ...LAYERS.slice(1).flat()])] },
    })),
    ...LAYERS.flatMap((layer, depth) =>
      layer.map((folder) => onlyImports(folder, folder === "engine" ? VOCABULARY : LAYERS.slice(depth + 1).flat())),
    ),
    // The adapters of web services share one HTTP client.
    ...ADAPTERS.map((folder) => onlyImports(folder, ["http", ...VOCABULARY])),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "require", "node", "default", "types"],
    },
  },
};
