import { parsePatch, type StructuredPatch } from "diff";
import { Fragment } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { DiffEntry } from "../../src/domain/change.js";
import { exposeInvisible } from "../../src/domain/invisible.js";
import type { Proof, ProofHunk } from "../../src/domain/proof.js";
import { SUPPORT_LABELS } from "../../src/domain/proof-words.js";
import type { RunStory } from "../../src/domain/run-story.js";
import { count, counted, sentence } from "../core/format.js";
import { useApi } from "../core/use-api.js";
import { Icon, type IconName } from "../ui/icon.js";
import { Badge, Card, Code, type Tone } from "../ui/parts.js";
import { Empty, Loaded } from "../ui/states.js";
import { diffLines } from "./diff-rows.js";
import { Outdated } from "./proof-tab.js";

interface Change {
  readonly files: readonly DiffEntry[];
  readonly diff: string;
}

const LINES_AT_FIRST = 400;
const FILES_OPEN = 30;
const SIGNS = { added: "+", removed: "−", same: "", gap: "⋯" } as const;
const SUPPORT: Readonly<Record<ProofHunk["support"], readonly [Tone, IconName]>> = {
  tested: ["good", "shield"],
  needed_to_load: ["info", "check"],
  unnoticed: ["warn", "alert"],
  comment_or_layout: ["plain", "minus"],
  not_checked: ["plain", "question"],
};

export function ChangesTab({ story: { run, proof, steps } }: { readonly story: RunStory }) {
  const change = useApi<Change>(`/runs/${run.runId}/diff`);
  // A diff costs the server a git process, so it is read again only after a step that may have changed it.
  const edited = steps.findLast(
    ({ kind, activity }) => kind === "harness" || activity === "edit" || activity === "command",
  )?.seq;
  const [readAt] = useState(edited);
  useEffect(() => {
    if (edited !== readAt) change.reload();
  }, [edited]);
  return (
    <>
      {proof?.outdated && <Outdated />}
      <Loaded from={change}>{(data) => <Files {...data} proof={proof?.outdated ? undefined : proof} />}</Loaded>
    </>
  );
}

function patchesOf(diff: string): StructuredPatch[] | undefined {
  try {
    return parsePatch(diff);
  } catch {
    return undefined;
  }
}

function Files({ files, diff, proof }: Change & { readonly proof?: Proof }) {
  const patches = useMemo(() => patchesOf(diff), [diff]);
  if (files.length === 0) {
    return (
      <Card>
        <Empty icon="pencil" title="No file has been changed" />
      </Card>
    );
  }
  if (!patches) return <Code label="Diff" text={diff} />;
  const hunks = proof?.hunks.filter(({ support }) => support !== "comment_or_layout") ?? [];
  const tested = hunks.filter(({ support }) => support === "tested").length;
  return (
    <>
      <p class="muted">
        {counted(files.length, "file")} changed.{" "}
        {hunks.length > 0 && `Tests support ${tested} of ${counted(hunks.length, "hunk")} of source code.`}
      </p>
      {files.map((file, index) => (
        <File
          key={file.path}
          file={file}
          patches={patches}
          proof={proof}
          shownAtFirst={index < FILES_OPEN ? LINES_AT_FIRST : 0}
        />
      ))}
    </>
  );
}

function File({
  file,
  patches,
  proof,
  shownAtFirst,
}: {
  file: DiffEntry;
  patches: StructuredPatch[];
  proof?: Proof;
  shownAtFirst: number;
}) {
  const { path, oldPath, status, binary, addedLines, removedLines } = file;
  const [whole, setWhole] = useState(false);
  const own = patches.filter(
    (patch) =>
      patch.newFileName === `b/${path}` || (patch.newFileName === "/dev/null" && patch.oldFileName === `a/${path}`),
  );
  const lines = diffLines(
    own.flatMap(({ hunks }) => hunks),
    proof?.hunks.filter((hunk) => hunk.path === path) ?? [],
  );
  const shown = whole ? lines : lines.slice(0, shownAtFirst);
  const isProving = proof?.failToPass.some((test) => test.includes(path));
  return (
    <section class="card flush">
      <header class="card-header file-header">
        <h2>
          <code>{exposeInvisible(oldPath ? `${oldPath} → ${path}` : path)}</code>
        </h2>
        {isProving && <Badge mark={["good", "flask", "Fails before, passes after"]} />}
        <span class="stat-note">
          {sentence(status)} · {binary ? "binary" : `+${count(addedLines)} −${count(removedLines)}`}
        </span>
      </header>
      <div class="diff">
        {shown.map(({ kind, before, after, text, support }, index) => (
          <Fragment key={index}>
            <div class={`diff-line is-${kind}`}>
              <span aria-hidden="true">{before}</span>
              <span aria-hidden="true">{after}</span>
              <span>{SIGNS[kind]}</span>
              <code>{exposeInvisible(text)}</code>
            </div>
            {support.map((hunk) => (
              <Support key={hunk.line} hunk={hunk} />
            ))}
          </Fragment>
        ))}
      </div>
      {shown.length < lines.length && (
        <p class="gap">
          <button type="button" class="link" onClick={() => setWhole(true)}>
            Show {counted(lines.length - shown.length, "more line")}
          </button>
        </p>
      )}
    </section>
  );
}

function Support({ hunk: { support, tests } }: { readonly hunk: ProofHunk }) {
  const [tone, icon] = SUPPORT[support];
  return (
    <div class={`support tone-${tone}`}>
      <Icon name={icon} />
      <strong>{sentence(SUPPORT_LABELS[support])}</strong>
      {tests.map((test) => (
        <code key={test}>{test}</code>
      ))}
    </div>
  );
}
