import type { Store } from "../ports/store.js";
import { createAgenda } from "./agenda.js";
import { createAuditLog } from "./audit-log.js";
import { createBlobStore } from "./blobs.js";
import type { Bucket } from "./bucket.js";
import { createResultCache } from "./cached-results.js";
import { createCampaignStore } from "./campaigns.js";
import { createDeliveryStore } from "./deliveries.js";
import { createEvaluationStore } from "./evaluations.js";
import { createFactStore } from "./facts.js";
import { createFleetStore } from "./fleet/fleet.js";
import { createInbox } from "./inbox.js";
import { createJournalStore } from "./journals.js";
import { createJudgementStore } from "./judgements.js";
import { createLeaseStore } from "./leases.js";
import { createNoteStore } from "./notes.js";
import { createReviewMemory } from "./review-memory.js";
import { createRolloutStore } from "./rollouts.js";
import { createRunStore } from "./runs.js";
import { createSessionStore } from "./sessions.js";
import type { Database } from "./tables.js";

export function createSqlStore(database: Database, bucket?: Bucket): Store {
  return {
    runs: createRunStore(database),
    leases: createLeaseStore(database),
    journals: createJournalStore(database),
    inbox: createInbox(database),
    blobs: createBlobStore(database, bucket),
    agenda: createAgenda(database),
    deliveries: createDeliveryStore(database),
    notes: createNoteStore(database),
    facts: createFactStore(database),
    sessions: createSessionStore(database),
    reviews: createReviewMemory(database),
    evaluations: createEvaluationStore(database),
    campaigns: createCampaignStore(database),
    judgements: createJudgementStore(database),
    rollouts: createRolloutStore(database),
    fleet: createFleetStore(database),
    audit: createAuditLog(database, bucket),
    cache: createResultCache(database),
    close: () => database.destroy(),
  };
}
