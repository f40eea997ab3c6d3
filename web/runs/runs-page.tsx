import { useEffect, useState } from "preact/hooks";
import { WAITING_PHASES } from "../../src/domain/phase.js";
import { download, withQuery } from "../core/api.js";
import { causeName } from "../core/causes.js";
import { useQuery } from "../core/router.js";
import { useAction } from "../core/use-api.js";
import { RepoFilter, Select } from "../ui/controls.js";
import { Icon } from "../ui/icon.js";
import { Card, PageHeader } from "../ui/parts.js";
import { Empty, Failure } from "../ui/states.js";
import { FirstRun } from "./first-run.js";
import { RunList } from "./run-list.js";

const TYPING_MS = 200;
const STATUSES = [
  ["", "Any status"],
  ["queued,working,deferred", "Under way"],
  [WAITING_PHASES.join(), "Waiting for a person"],
  ["draft,ready", "Ready"],
  ["merged", "Merged"],
  ["stopped,superseded", "Closed, cancelled or superseded"],
] as const;
const KINDS = [
  ["", "Tickets and reviews"],
  ["fix", "Tickets"],
  ["review", "Reviews"],
] as const;

export function RunsPage() {
  const [{ search, repo, phase, kind, cause }, changeQuery] = useQuery();
  const filter = { search, repo, phase, kind, cause };
  const change = (changed: Partial<typeof filter>) => changeQuery({ ...changed, before: undefined });
  const exporting = useAction();
  const nothingFound = (
    <Card>
      <Empty icon="search" title="No run matches">
        <a class="button" href="/runs">
          Clear the filters
        </a>
      </Empty>
    </Card>
  );

  return (
    <>
      <PageHeader title="Runs" lead="Every ticket and review, newest first">
        <button
          type="button"
          class="button"
          onClick={() => exporting.run(() => download(withQuery("/runs.csv", filter), "runs.csv"))}
        >
          <Icon name="download" />
          {exporting.busy ? "Exporting…" : "Export CSV"}
        </button>
      </PageHeader>
      <Failure error={exporting.error} />
      <search class="controls filters">
        <SearchBox value={search ?? ""} onChange={(text) => change({ search: text })} />
        <Select
          label="Status"
          value={phase ?? ""}
          options={STATUSES}
          onChange={(chosen) => change({ phase: chosen })}
        />
        <Select label="Kind" value={kind ?? ""} options={KINDS} onChange={(chosen) => change({ kind: chosen })} />
        <RepoFilter value={repo} onChange={(chosen) => change({ repo: chosen })} />
        {cause && (
          <button type="button" class="button" onClick={() => change({ cause: undefined })}>
            <span class="unseen">Remove the filter </span>
            {causeName(cause)}
            <Icon name="cross" />
          </button>
        )}
      </search>
      <RunList
        filter={filter}
        withReasons={Boolean(cause)}
        empty={Object.values(filter).some(Boolean) ? nothingFound : <FirstRun title="No runs yet" />}
      />
    </>
  );
}

function SearchBox({ value, onChange }: { readonly value: string; onChange(text: string): void }) {
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined) return undefined;
    const timer = setTimeout(() => onChange(typed), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  useEffect(() => setTyped((now) => (now === value ? undefined : now)), [value, typed]);
  return (
    <label class="search">
      <Icon name="search" />
      <span class="unseen">Search runs</span>
      <input
        type="search"
        placeholder="Search titles, ids and people"
        maxLength={200}
        value={typed ?? value}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
    </label>
  );
}
