import { useState } from "preact/hooks";
import type { FindingRecord } from "../../src/domain/posted-finding.js";
import type { Category } from "../../src/domain/review.js";
import { post, withQuery } from "../core/api.js";
import { percent, repoName } from "../core/format.js";
import { useAction, useApi } from "../core/use-api.js";
import { Ranking } from "../plots/chart.js";
import { Icon } from "../ui/icon.js";
import { Card } from "../ui/parts.js";
import { Empty, Failure, Loaded } from "../ui/states.js";
import { categoryName, FindingCard } from "./finding-card.js";

interface Learned {
  readonly suppressions: readonly (FindingRecord & { readonly mayUndo: boolean })[];
  readonly categories: readonly { repo: string; category: Category; useful: number; rated: number; quiet: boolean }[];
}

export function Suppressions({ repo }: { readonly repo?: string }) {
  const learned = useApi<Learned>(withQuery("/suppressions", { repo }), 5000);
  const [undone, setUndone] = useState<string>();
  const { run, busy, error } = useAction();
  const undo = ({ id, finding }: FindingRecord) =>
    run(async () => {
      await post(`/suppressions/${encodeURIComponent(id)}/undo`);
      setUndone(finding.title);
      learned.reload();
    });

  return (
    <Loaded from={learned}>
      {({ suppressions, categories }) => (
        <>
          <p class={undone ? "notice tone-good" : "unseen"} role="status">
            {undone && `Reviews may raise “${undone}” again.`}
          </p>
          <Failure error={error} />
          {suppressions.length === 0 && (
            <Card>
              <Empty icon="check" title="Nothing is suppressed">
                <p>
                  When a maintainer dismisses a finding, no review of that repository raises it again. You can undo that
                  here.
                </p>
              </Empty>
            </Card>
          )}
          {suppressions.map((posted) => (
            <FindingCard key={posted.id} finding={posted.finding} posted={posted}>
              {posted.mayUndo && (
                <button type="button" class="button" disabled={busy} onClick={() => undo(posted)}>
                  <Icon name="undo" />
                  Undo<span class="unseen"> the suppression of {posted.finding.title}</span>
                </button>
              )}
            </FindingCard>
          ))}
          {categories.length > 0 && (
            <Card title="Useful comments by category, over 180 days">
              <Ranking
                rows={categories.map(({ repo, category, useful, rated, quiet }) => ({
                  label: `${repoName(repo)} · ${categoryName(category)}${quiet ? " (gone quiet)" : ""}`,
                  value: useful / rated,
                  text: `${percent((100 * useful) / rated)} of ${rated}`,
                  tone: quiet ? "bad" : "info",
                }))}
              />
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}
