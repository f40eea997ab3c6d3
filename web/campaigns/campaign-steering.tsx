import { useState } from "preact/hooks";
import { type CampaignAction, type CampaignReport, stuckIn } from "../../src/domain/campaign.js";
import { post } from "../core/api.js";
import { dollars } from "../core/format.js";
import { useAction } from "../core/use-api.js";
import { Dialog } from "../ui/controls.js";
import { Failure } from "../ui/states.js";

type Confirmed = Exclude<CampaignAction, "pause">;

const ACTIONS: Readonly<Record<Confirmed, readonly [label: string, consequence: string]>> = {
  resume: ["Resume", "The remaining repositories start, wave by wave. A halt's failures are accepted."],
  retry: ["Retry the stuck", "Each stuck repository gets a new run from its latest base, within the budget."],
  escalate: [
    "Escalate to owners",
    "Each repository that waits for a person gets one issue, which mentions its code owners.",
  ],
};

export function CampaignSteering({ campaign, onSteered }: { readonly campaign: CampaignReport; onSteered(): void }) {
  const { id, status, counts, dryRun, nextRoundAt, budgetUsd, costUsd } = campaign;
  const [asked, setAsked] = useState<Confirmed>();
  const { run, busy, error } = useAction();
  const send = (action: CampaignAction, body?: object) =>
    run(async () => {
      await post(`/campaigns/${id}/${action}`, body);
      setAsked(undefined);
      onSteered();
    });
  const submit = (action: Confirmed) => (event: SubmitEvent) => {
    event.preventDefault();
    const budget = new FormData(event.target as HTMLFormElement).get("budget");
    void send(action, budget ? { budgetUsd: Number(budget) } : undefined);
  };
  const mayPause = status === "running" || nextRoundAt !== undefined;
  const stuck = stuckIn(campaign);
  const offered: Confirmed[] = [
    ...(status === "paused" || status === "halted" ? (["resume"] as const) : []),
    ...(stuck > 0 ? (["retry"] as const) : []),
    ...(stuck + counts.needs_approval > 0 && !dryRun ? (["escalate"] as const) : []),
  ];
  if (!mayPause && offered.length === 0) return null;

  return (
    <>
      <div class="controls">
        {mayPause && (
          <button type="button" class="button" disabled={busy} onClick={() => send("pause")}>
            Pause
          </button>
        )}
        {offered.map((action) => (
          <button key={action} type="button" class="button" onClick={() => setAsked(action)}>
            {ACTIONS[action][0]}
          </button>
        ))}
      </div>
      {asked ? (
        <Dialog title={`${ACTIONS[asked][0]}?`} onClose={() => setAsked(undefined)}>
          <form class="stack" onSubmit={submit(asked)}>
            <p>{ACTIONS[asked][1]}</p>
            {asked === "resume" && (
              <label class="field">
                Budget in dollars, for the whole round
                <input name="budget" type="number" min="0.01" step="any" defaultValue={budgetUsd} required />
                <small>{dollars(costUsd)} is spent.</small>
              </label>
            )}
            <Failure error={error} />
            <div class="controls">
              <button type="submit" class="button primary" disabled={busy}>
                {ACTIONS[asked][0]}
              </button>
            </div>
          </form>
        </Dialog>
      ) : (
        <Failure error={error} />
      )}
    </>
  );
}
