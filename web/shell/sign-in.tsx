import type { SignInProblem, Visitor } from "../../src/domain/visitor.js";
import { API, ApiError, get, token, withQuery } from "../core/api.js";
import { useQuery } from "../core/router.js";
import { useAction } from "../core/use-api.js";
import { Icon } from "../ui/icon.js";
import type { Parent } from "../ui/parts.js";
import { Failure } from "../ui/states.js";

const PROBLEMS: Readonly<Record<SignInProblem, readonly [message: string, cure: string]>> = {
  expired: ["That sign-in took too long, or began in another browser.", "Sign in again."],
  no_group: ["You are in no group that may use this server.", "Ask its operator to add one to `server.oidc.groups`."],
  provider: ["The identity provider did not sign you in.", "Try again. The server's log has the cause."],
};

export const Brand = () => (
  <span class="brand">
    <Icon name="logo" />
    Pullwright
  </span>
);

export const Entrance = ({ children }: Parent) => (
  <main class="entrance">
    <h1>
      <Brand />
    </h1>
    <div class="card stack">{children}</div>
  </main>
);

export function SignInForm({ ways, onSignedIn }: { ways: Visitor["signIn"]; onSignedIn(): void }) {
  const [{ signIn: problem, ...query }] = useQuery();
  const { run, busy, error } = useAction();
  const words = Object.entries(PROBLEMS).find(([name]) => name === problem)?.[1];

  function tryToken(form: HTMLFormElement) {
    return run(async () => {
      token.set(String(new FormData(form).get("token")).trim());
      await get("/auth/session").catch((failure: unknown) => {
        token.set(undefined);
        throw failure instanceof ApiError && failure.status === 401 ? new ApiError(401, failure.message) : failure;
      });
      onSignedIn();
    });
  }

  return (
    <>
      <div>
        <h2>Sign in</h2>
        <p class="muted">See what the agent is doing for your team, and steer it.</p>
      </div>
      <Failure error={error ?? (words && new ApiError(401, ...words))} />
      {ways.includes("oidc") && (
        <a class="button primary" href={withQuery(`${API}/auth/login`, { to: withQuery(location.pathname, query) })}>
          Continue with single sign-on
        </a>
      )}
      {ways.includes("token") && (
        <form
          class="stack"
          onSubmit={(event) => {
            event.preventDefault();
            void tryToken(event.currentTarget);
          }}
        >
          <label class="field">
            API token
            <input name="token" type="password" autocomplete="off" pattern="\s*[!-~]+\s*" required />
            <small>It is kept in this tab until you close it.</small>
          </label>
          <button type="submit" class={ways.includes("oidc") ? "button" : "button primary"} disabled={busy}>
            Sign in with a token
          </button>
        </form>
      )}
    </>
  );
}
