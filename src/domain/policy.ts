export type Decision = "allow" | "ask" | "deny";

export type PolicyRule =
  | "command"
  | "tool"
  | "plan"
  | "path"
  | "size"
  | "formatting"
  | "generated"
  | "secret"
  | "dependency"
  | "scanner"
  | "migration"
  | "sensitive";

/** One thing that policy has against a call or a change. */
export interface Concern {
  readonly rule: PolicyRule;
  /** `deny` must be undone. `ask` is a risk that a person may accept, and `allow` one that is accepted. */
  readonly decision: Decision;
  readonly message: string;
  /** The same for the same risk, so that it is approved once. */
  readonly key: string;
  readonly path?: string;
  readonly approvedBy?: string;
  /** An approved concern with this key covers this one too, if its message had this word. */
  readonly foretoldBy?: { readonly key: string; readonly word: string };
}

/** What holds for a run, for its record. */
export interface PolicySummary {
  readonly allowedPaths: readonly string[];
  readonly forbiddenPaths: readonly string[];
  readonly approvalRequiredFor: readonly string[];
}
