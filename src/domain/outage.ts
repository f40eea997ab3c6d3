/** Whose passing outage a run is blocked by, if its cause is one. */
export function outageOfCause(cause: string | undefined): "provider" | "forge" | undefined {
  if (cause === "rate_limited" || cause === "unavailable") return "provider";
  return cause === "forge_unavailable" ? "forge" : undefined;
}
