import type { ColumnDefinitionBuilder, Kysely } from "kysely";

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export async function createCampaignTables({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable("campaigns")
    .addColumn("id", "text", (column) => required(column).primaryKey())
    .addColumn("version", "integer", required)
    .addColumn("updated_at", "bigint", required)
    .addColumn("campaign", "text", required)
    .execute();
  await schema
    .createTable("campaign_members")
    .addColumn("campaign_id", "text", (column) => required(column).references("campaigns.id"))
    .addColumn("repo", "text", required)
    .addColumn("round", "integer", required)
    .addColumn("position", "integer", required)
    .addColumn("run_id", "text")
    .addColumn("member", "text", required)
    .addPrimaryKeyConstraint("campaign_members_key", ["campaign_id", "repo"])
    .execute();
}
