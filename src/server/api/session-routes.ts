import { z } from "zod";
import { Refusal } from "../../app/requests/refusal.js";
import { ROLES } from "../../config/oidc-settings.js";
import { isErrorOfKind } from "../../domain/errors.js";
import type { Visitor } from "../../domain/visitor.js";
import type { Exchange } from "../exchange.js";
import type { ServerParts } from "../parts.js";
import { CALLBACK_PATH, pagePath, problemPage, type SignIn } from "../sign-in/sign-in.js";
import { checked, type DefineRoute, type Route } from "./route.js";

const visitor = z.object({
  signIn: z.array(z.enum(["oidc", "token"])).readonly(),
  user: z.object({ name: z.string(), role: z.enum(ROLES) }).nullable(),
}) satisfies z.ZodType<Visitor>;
const destination = z.strictObject({ to: pagePath.default("/").describe("The page to come back to.") });

export function sessionRoutes(parts: ServerParts, route: DefineRoute): Route[] {
  const redirect = { method: "GET", returns: z.string(), answersWith: "redirect" } as const;
  return [
    {
      name: "showVisitor",
      method: "GET",
      path: "/auth/session",
      summary: "Say who is signed in, if anyone",
      returns: visitor,
      answer: async (exchange) => exchange.json(await visitorOf(parts, exchange)),
    },
    {
      ...redirect,
      name: "signIn",
      path: "/auth/login",
      summary: "Send a browser to the OIDC provider",
      query: destination,
      answer(exchange) {
        const { to } = checked(destination, exchange.req.query(), "The query");
        return sendOn(parts, exchange, (signIn) => signIn.begin(exchange, to));
      },
    },
    {
      ...redirect,
      name: "finishSignIn",
      path: CALLBACK_PATH,
      summary: "Take a browser back from the OIDC provider",
      answer: (exchange) => sendOn(parts, exchange, (signIn) => signIn.finish(exchange)),
    },
    route(
      {
        name: "signOut",
        method: "POST",
        path: "/auth/logout",
        summary: "End the session, on every replica",
        role: "viewer",
        returns: z.object({}),
      },
      async ({ exchange }) => {
        await parts.signIn?.end(exchange);
        return {};
      },
    ),
  ];
}

async function visitorOf({ settings, identify }: ServerParts, exchange: Exchange): Promise<Visitor> {
  const { headers } = exchange.env.incoming;
  const caller = await identify(headers).catch((error: unknown) => {
    // A wrong token is refused and counted here as anywhere.
    if (headers.authorization || !(error instanceof Refusal && error.kind === "unauthorized")) throw error;
  });
  const hasTokens = Object.keys(settings.tokens).length > 0;
  return {
    signIn: [...(settings.oidc ? ["oidc" as const] : []), ...(hasTokens ? ["token" as const] : [])],
    user: caller ? { name: caller.name, role: caller.role } : null,
  };
}

/** A person in a browser gets a page, and the provider's own words go to the log. */
async function sendOn({ signIn, log }: ServerParts, exchange: Exchange, step: (signIn: SignIn) => Promise<string>) {
  if (!signIn) throw new Refusal("not_found", "This server has no OIDC provider.", "See docs/dashboard.md.");
  const next = await step(signIn).catch((error: unknown) => {
    if (!isErrorOfKind(error, "remote")) throw error;
    log(`${error.message} ${error.cure}`);
    return problemPage("provider");
  });
  return exchange.redirect(next);
}
