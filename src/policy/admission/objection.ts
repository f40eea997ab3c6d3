/** Why a ticket is handed back before any work, and what would let it through. */
export interface Objection {
  readonly cause: "vague" | "too_large" | "kind" | "forbidden_paths" | "not_reproduced" | "injection";
  readonly reason: string;
  readonly questions: readonly string[];
}
