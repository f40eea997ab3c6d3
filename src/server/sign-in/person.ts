import type { Caller } from "../../app/requests/access.js";
import { isRecord } from "../../config/document.js";
import type { OidcSettings } from "../../config/oidc-settings.js";
import { oneLine } from "../../domain/text.js";
import type { Person } from "../../ports/dashboard-store.js";

type Claims = Readonly<Record<string, unknown>>;

const NAME_LENGTH = 100;

/** The name is `Dana Lee <dana>`: people can change the first part, so the login says who it was. */
export function personOf(claims: Claims, { groupsClaim }: Pick<OidcSettings, "groupsClaim">): Person {
  const text = (claim: string): string => {
    const value = claims[claim];
    return typeof value === "string" ? oneLine(value.replace(/[<>\p{C}]/gu, ""), NAME_LENGTH) : "";
  };
  const login = text("preferred_username") || text("email") || text("sub");
  // A claim's own name may hold dots, as a URL does. Otherwise they lead into it, as in realm_access.roles.
  const listed =
    claims[groupsClaim] ??
    groupsClaim.split(".").reduce<unknown>((within, key) => (isRecord(within) ? within[key] : undefined), claims);
  return {
    name: text("name") && text("name") !== login ? `${text("name")} <${login}>` : login,
    groups: [listed].flat().filter((group) => typeof group === "string"),
  };
}

/** Undefined for someone in no group that the settings know. */
export function callerOf({ name, groups }: Person, settings: Pick<OidcSettings, "groups">): Caller | undefined {
  const grants = Object.entries(settings.groups).flatMap(([group, grant]) => (groups.includes(group) ? grant : []));
  if (grants.length === 0) return undefined;
  return { name, role: grants.some(({ role }) => role === "operator") ? "operator" : "viewer", grants };
}
