import type { TelemetrySettings } from "../config/telemetry-settings.js";
import { callsIn, entriesOf, type JournalEntry, lastEntry } from "../domain/journal.js";
import { NEW_RUN, progressAfter } from "../domain/progress.js";
import type { Run } from "../domain/run.js";
import { traceIdOf } from "../domain/trace-id.js";
import { costOf, messageOf, type Span, spanIdOf, usageOf } from "./span.js";
import { stepEndedBy } from "./step-spans.js";

type Depth = Pick<TelemetrySettings, "samplePercent" | "content">;

/** The entries from one rest of a run to the next. The first stretch is the trace's root, and holds the later ones. */
interface Stretch {
  readonly run: Run;
  readonly earlier: readonly JournalEntry[];
  readonly entries: readonly JournalEntry[];
  readonly start: number;
  readonly end: number;
}

export function spansOf(run: Run, journal: readonly JournalEntry[], afterSeq: number, depth: Depth): Span[] {
  const [earlier, entries] = [journal.slice(0, afterSeq), journal.slice(afterSeq)];
  const [first, last] = [entries[0], entries.at(-1)];
  if (!first || !last) return [];
  const stretch = { run, earlier, entries, start: afterSeq === 0 ? run.createdAt : first.at, end: last.at };
  const isDeep = Number.parseInt(traceIdOf(run.id).slice(-8), 16) < (depth.samplePercent / 100) * 2 ** 32;
  const whole = stretchSpan(stretch, isDeep, depth.content);
  return [whole, ...(isDeep ? innerSpans(stretch, whole.id, depth.content) : [])];
}

function stretchSpan({ run, earlier, entries, start, end }: Stretch, isDeep: boolean, content: boolean): Span {
  const progress = progressAfter(progressAfter(NEW_RUN, earlier), entries);
  const charges = entriesOf(entries, "model_charged").map(({ charge }) => charge);
  const isRoot = earlier.length === 0;
  const hasWork = isRoot || lastEntry(entries, "stage_entered") !== undefined;
  const cause = (lastEntry(entries, "run_ended") ?? lastEntry(entries, "run_following"))?.handBack?.cause;
  const agent = `pullwright-${run.kind}`;
  return {
    id: spanIdOf(run.id, earlier.length),
    parentId: isRoot ? undefined : spanIdOf(run.id, 0),
    name: hasWork ? `invoke_agent ${agent}` : "follow",
    start,
    end,
    error: progress.finalStatus === "blocked" ? cause : undefined,
    attributes: {
      ...(hasWork && { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": agent }),
      "gen_ai.conversation.id": run.id,
      "vcs.repository.url.full": run.request.repo,
      "pullwright.status": progress.status,
      "pullwright.final_status": progress.finalStatus,
      "pullwright.cause": cause,
      "pullwright.proof.verdict": lastEntry(entries, "proof_recorded")?.proof.verdict,
      "pullwright.outcome": lastEntry(entries, "outcome_recorded")?.outcome.state,
      "pullwright.restarts": entriesOf(entries.slice(1), "run_resumed").length,
      "pullwright.cost_usd": costOf(charges),
      // Backends add gen_ai.usage up over a trace, so it stands either here or on the model calls.
      ...usageOf(charges, isDeep ? "pullwright" : "gen_ai"),
      ...(content && {
        "pullwright.reason": progress.reason,
        "gen_ai.input.messages": isRoot ? messageOf("user", `${run.ticket.title}\n\n${run.ticket.body}`) : undefined,
      }),
    },
  };
}

function innerSpans({ run, earlier, entries, start, end }: Stretch, parentId: string, content: boolean): Span[] {
  const calls = callsIn([...earlier, ...entries]);
  const inputs = new Map(calls.map(({ id, input }) => [id, input]));
  const spans: Span[] = [];
  const open = (name: string, seq: number, at: number) => {
    const span = { id: spanIdOf(run.id, "stage", seq), parentId, name, start: at, end, attributes: {} };
    spans.push(span);
    return span;
  };
  let stage = earlier.length === 0 ? open(NEW_RUN.stage, 0, start) : undefined;
  // Entries that are stored together share a time, so a step began at the last time before its own.
  let [began, now] = [start, start];
  for (const [index, entry] of entries.entries()) {
    if (entry.at > now) [began, now] = [now, entry.at];
    if (entry.type === "stage_entered") {
      if (stage) stage.end = entry.at;
      stage = open(entry.stage, entry.seq, entry.at);
    }
    const step = stepEndedBy(entry, { next: entries[index + 1], inputs, content });
    if (step) {
      spans.push({
        ...step,
        id: spanIdOf(run.id, "step", entry.seq),
        parentId: stage?.id ?? parentId,
        start: began,
        end: now,
      });
    }
  }
  return spans;
}
