import { post } from "../core/api.js";
import { navigate } from "../core/router.js";
import { useAction } from "../core/use-api.js";
import { repoOptions, useRepositories } from "../ui/controls.js";
import { Card, PageHeader } from "../ui/parts.js";
import { Empty, Failure, Loaded } from "../ui/states.js";

const EXAMPLE = "splitInvoice(100, 3) in src/invoice.js gives parts that add up to 99.99. They should add up to 100.";

export function NewRunPage() {
  return (
    <div class="stack narrow">
      <PageHeader title="New run" lead="One ticket in; one proven change out, or a hand-back that says why not" />
      <Loaded from={useRepositories()}>
        {({ repositories }) => {
          const repos = repositories.filter(({ mayStart }) => mayStart).map(({ repo }) => repo);
          return <Card>{repos.length > 0 ? <Form repos={repos} /> : <NoRepository />}</Card>;
        }}
      </Loaded>
    </div>
  );
}

const NoRepository = () => (
  <Empty icon="lock" title="There is no repository in which you can start a run">
    <p>
      On your own machine, start <code>pullwright ui</code> in a checkout. On a server, its operator lists repositories
      in the settings, and gives your group the role operator.
    </p>
  </Empty>
);

function Form({ repos }: { readonly repos: readonly string[] }) {
  const { run, busy, error } = useAction();

  function start(form: FormData) {
    const text = (name: string): string | undefined => String(form.get(name) ?? "").trim() || undefined;
    const budget = text("budget");
    return run(async () => {
      const started = await post<{ run: { runId: string }; created: boolean }>("/runs", {
        ticket: text("ticket") ?? "",
        repo: form.get("repo"),
        base: text("base"),
        model: text("model"),
        budgetUsd: budget && Number(budget),
        draft: form.has("draft") || undefined,
        again: form.has("again"),
      });
      // Someone who has gone on to another page meanwhile stays there.
      if (location.pathname === "/new") navigate(`/runs/${started.run.runId}${started.created ? "" : "?known=1"}`);
    });
  }

  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        void start(new FormData(event.currentTarget));
      }}
    >
      <label class="field">
        Repository
        <select name="repo">
          {repoOptions(repos).map(([repo, name]) => (
            <option key={repo} value={repo}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <label class="field">
        Ticket
        <textarea name="ticket" rows={8} placeholder={EXAMPLE} required />
        <small>Say what happens, where, and what should happen. An issue's URL or a tracker's key works too.</small>
      </label>
      <div class="fields">
        <label class="field">
          Base
          <input name="base" placeholder="The repository's HEAD" />
        </label>
        <label class="field">
          Model
          <input name="model" placeholder="As configured" />
        </label>
        <label class="field">
          Budget in dollars
          <input name="budget" type="number" min="0.01" step="0.01" placeholder="As configured" />
        </label>
      </div>
      <div>
        <label class="check">
          <input type="checkbox" name="draft" />
          Go on with a vague or untestable ticket, and mark the result unproven
        </label>
        <label class="check">
          <input type="checkbox" name="again" />
          Start anew, even if this ticket has a run
        </label>
      </div>
      <Failure error={error} />
      <div class="controls">
        <button type="submit" class="button primary" disabled={busy}>
          {busy ? "Starting…" : "Start run"}
        </button>
      </div>
    </form>
  );
}
