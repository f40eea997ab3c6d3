import type { PullRequest } from "../domain/run.js";
import type { RunFacts } from "../domain/run-facts.js";
import type { Campaign, CampaignStore, Member } from "../ports/campaigns.js";
import { addJobs } from "./agenda.js";
import { inChunks } from "./chunks.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";
import { transact } from "./transactions.js";

export function createCampaignStore(database: Database): CampaignStore {
  const all = () => database.selectFrom("campaigns").select("campaign");
  const parsed = (rows: readonly { campaign: string }[]) => rows.map((row) => parseStored(row.campaign) as Campaign);
  return {
    get: async (id) => parsed(await all().where("id", "=", id).execute())[0],

    list: async (limit) => parsed(await all().orderBy("updated_at", "desc").orderBy("id").limit(limit).execute()),

    async members(id, round) {
      const rows = await database
        .selectFrom("campaign_members as members")
        .leftJoin("runs", "runs.id", "members.run_id")
        .leftJoin("run_facts", "run_facts.run_id", "members.run_id")
        .leftJoin("pull_requests", "pull_requests.run_id", "members.run_id")
        .select(["members.member", "run_facts.facts", "runs.reason", "pull_requests.pull_request"])
        .where("members.campaign_id", "=", id)
        .$if(round !== undefined, (query) => query.where("members.round", "=", round ?? 0))
        .orderBy("members.position")
        .execute();
      return rows.map((row) => {
        const member = parseStored(row.member) as Member;
        if (row.facts === null) return { member };
        const published = row.pull_request === null ? undefined : (parseStored(row.pull_request) as PullRequest);
        const pullRequest = published && { branch: published.branch, url: published.url };
        return {
          member,
          run: { facts: parseStored(row.facts) as RunFacts, reason: row.reason ?? undefined, pullRequest },
        };
      });
    },

    save: (campaign, members = []) =>
      transact(database, async (transaction) => {
        if (!(await putCampaign(transaction, campaign))) return false;
        for (const chunk of inChunks(members)) await putMembers(transaction, campaign.id, chunk);
        if (campaign.served) await addJobs(transaction, [{ kind: "campaign", lane: "", key: campaign.id }]);
        return true;
      }),
  };
}

async function putCampaign(transaction: Database, campaign: Campaign): Promise<boolean> {
  const version = campaign.version + 1;
  const row = { version, updated_at: Date.now(), campaign: JSON.stringify({ ...campaign, version }) };
  const stored = await transaction
    .insertInto("campaigns")
    .values({ id: campaign.id, ...row })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(row).where("campaigns.version", "=", campaign.version))
    .returning("id")
    .execute();
  return stored.length > 0;
}

async function putMembers(transaction: Database, id: string, members: readonly Member[]): Promise<void> {
  const rows = members.map((member) => {
    const { repo, round, position, runId = null } = member;
    return { campaign_id: id, repo, round, position, run_id: runId, member: JSON.stringify(member) };
  });
  await transaction
    .insertInto("campaign_members")
    .values(rows)
    .onConflict((conflict) =>
      conflict.columns(["campaign_id", "repo"]).doUpdateSet(({ ref }) => ({
        round: ref("excluded.round"),
        position: ref("excluded.position"),
        run_id: ref("excluded.run_id"),
        member: ref("excluded.member"),
      })),
    )
    .execute();
}
