// No test may pick up a key, an address or a git setting from the machine that runs it.
const OUTSIDE_SERVICES =
  /^(ANTHROPIC|OPENAI|AZURE|AWS_(?!CA_BUNDLE)|GOOGLE|GCLOUD|VERTEX|OLLAMA|GITHUB|GH_|GITLAB|GITEA|JIRA|LINEAR|SLACK|OTEL|PULLWRIGHT)/;

for (const name of Object.keys(process.env)) {
  if (OUTSIDE_SERVICES.test(name)) delete process.env[name];
}
process.env.GIT_CONFIG_GLOBAL = "/dev/null";
process.env.GIT_CONFIG_NOSYSTEM = "1";
