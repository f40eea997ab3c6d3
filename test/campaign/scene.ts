import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { CampaignParts } from "../../src/campaign/parts.js";
import { summaryOf } from "../../src/campaign/report.js";
import { submitCampaign } from "../../src/campaign/rounds.js";
import { tick } from "../../src/campaign/tick.js";
import { parseCampaignFile } from "../../src/config/campaign-file.js";
import type { JournalEvent } from "../../src/domain/journal.js";
import { RemoteError } from "../../src/domain/remote-error.js";
import { drive } from "../../src/engine/drive.js";
import { openSqliteStore } from "../../src/store/sqlite.js";
import { temporaryFolder } from "../support/folders.js";
import { SILENT } from "../support/scripted-workflow.js";

const ended = (finalStatus: "needs_human" | "blocked", cause: string): JournalEvent[] => [
  { type: "run_ended", finalStatus, reason: "Stopped.", handBack: { cause, tried: [], questions: [] } },
];
const ENDINGS = {
  ready: [{ type: "run_ended", finalStatus: "ready_for_review", reason: "Checked." }],
  failed: ended("needs_human", "proof_failed"),
  takenOver: ended("needs_human", "taken_over"),
  outage: ended("blocked", "unavailable"),
  unchanged: [{ type: "change_found_needless" }, { type: "run_ended", finalStatus: "abandoned", reason: "Done." }],
  asking: [{ type: "approval_requested", subject: "risk", reason: "May I?" }],
} satisfies Record<string, JournalEvent[]>;
export type Ending = keyof typeof ENDINGS;

/** A served campaign in a real store, over repositories `r0`, `r1` and so on, whose runs end as a test says. */
export async function campaignScene(count: number, limits: object = {}, { missing = "" } = {}) {
  const store = await openSqliteStore(join(temporaryFolder(), "pullwright.db"));
  onTestFinished(() => store.close());
  const repositories = Array.from({ length: count }, (_, index) => `r${index}`);
  const parts: CampaignParts = {
    store: store.campaigns,
    runs: {
      select: async ({ file }) => file.repositories.map((repo) => ({ repo })),
      stillStands: async () => undefined,
      async start(id, order) {
        if (order.request.repo === missing) throw new RemoteError("not_found", "There is no such repository.");
        await store.runs.create({ id, kind: "fix", key: id, ...order });
      },
    },
  };
  const submit = (changes: object = {}) => {
    const written = { name: "c", title: "T", instructions: "Do it.", repositories, ...limits, ...changes };
    const file = parseCampaignFile(JSON.stringify(written), "c.yml");
    return submitCampaign(parts, { file, requestedBy: "ana", served: true, confined: false });
  };
  await submit();

  async function look(now?: number) {
    const { campaign, standings } = await tick(parts, "c", now);
    const working = standings.filter(({ status }) => status === "working").map(({ member }) => member.repo);
    return { ...summaryOf(campaign, standings), working, standings };
  }

  /** Ends these repositories' runs, each at a cost of `costUsd`, and ticks. */
  async function end(endings: Record<string, Ending>, costUsd = 0) {
    const usage = { inputTokens: 1, outputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0 };
    const charged: JournalEvent = { type: "model_charged", charge: { model: "m/m", costUsd, usage, estimated: false } };
    for (const { member } of await store.campaigns.members("c")) {
      const ending = endings[member.repo];
      if (!ending || !member.runId) continue;
      const workflow: Parameters<typeof drive>[0]["workflow"] = (held) => ({
        advance: () => held.append([charged, ...ENDINGS[ending]]).then(() => ({ kind: "done" })),
        async close() {},
      });
      await drive({ store, observer: SILENT, workflow }, member.runId, new AbortController().signal);
    }
    return look();
  }

  return { store, parts, submit, look, end, runs: () => store.runs.list({ limit: 1000 }) };
}
