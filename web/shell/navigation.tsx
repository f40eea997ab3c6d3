import { useState } from "preact/hooks";
import type { Visitor } from "../../src/domain/visitor.js";
import { post, token } from "../core/api.js";
import { compact, sentence } from "../core/format.js";
import type { Live } from "../core/live.js";
import { useAction } from "../core/use-api.js";
import { Icon } from "../ui/icon.js";
import { SECTIONS } from "./pages.js";
import { Brand } from "./sign-in.js";
import { applyTheme, savedTheme, THEMES } from "./theme.js";

interface Props {
  readonly visitor: Visitor;
  readonly current: string;
  readonly live: Live;
  onLeft(): void;
}

export function Navigation({ visitor: { user, signIn }, current, live, onLeft }: Props) {
  const leaving = useAction();
  const leave = () =>
    leaving.run(async () => {
      if (token.get()) token.set(undefined);
      else await post("/auth/logout");
      onLeft();
    });

  return (
    <header class="rail">
      <a href="/" class="home">
        <Brand />
      </a>
      {user?.role === "operator" && (
        <a class="button primary new-run" href="/new">
          <Icon name="plus" />
          New run
        </a>
      )}
      <nav aria-label="Sections">
        {SECTIONS.map(
          ({ segment, link }) =>
            link && (
              <a key={segment} href={`/${segment}`} aria-current={segment === current ? "page" : undefined}>
                <Icon name={link.icon} />
                {link.label}
                {segment === "inbox" && live.waiting > 0 && <span class="count urgent">{compact(live.waiting)}</span>}
              </a>
            ),
        )}
      </nav>
      <p class={live.offline ? "connection offline" : "connection"} role="status">
        {live.offline ? "Connection lost. Trying again…" : "Live"}
      </p>
      <div class="account">
        <div class="who" title={user?.name}>
          <strong>{user?.name.replace(/ <.*>$/, "")}</strong>
          <span>{signIn.length === 0 ? "On this machine" : sentence(user?.role ?? "")}</span>
        </div>
        <ThemeButton />
        {signIn.length > 0 && (
          <button type="button" class="button quiet" aria-label="Sign out" title="Sign out" onClick={leave}>
            <Icon name="leave" />
          </button>
        )}
      </div>
    </header>
  );
}

function ThemeButton() {
  const [theme, setTheme] = useState(savedTheme);
  const next = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length] ?? "system";
  const label = `Theme: ${theme}. Change to ${next}`;
  const change = (): void => {
    applyTheme(next);
    setTheme(next);
  };
  return (
    <button type="button" class="button quiet" aria-label={label} title={label} onClick={change}>
      <Icon name={theme} />
    </button>
  );
}
