/** Who is looking at the dashboard, and how they could sign in. */
export interface Visitor {
  /** Empty on a server that answers only its own machine. */
  readonly signIn: readonly ("oidc" | "token")[];
  readonly user: { readonly name: string; readonly role: "viewer" | "operator" } | null;
}

export type SignInProblem = "expired" | "no_group" | "provider";

export interface KnownRepository {
  readonly repo: string;
  /** The caller can start a run there. */
  readonly mayStart: boolean;
}
