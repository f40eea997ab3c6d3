import type { TurnQueue } from "../../ports/fleet.js";

export interface FleetTables {
  claims: { name: string; holder: string; expires_at: number };
  workers: { id: string; version: string; runs: number; reviews: number; expires_at: number };
  turns: { run_id: string; queue: TurnQueue; taker: string | null; calls: number; call_at: number };
  outages: { name: string; reason: string; failures: number; ends_at: number };
  request_counts: { caller: string; minute: number; count: number };
}
