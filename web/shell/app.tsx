import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import type { Visitor } from "../../src/domain/visitor.js";
import { ApiError, SIGNED_OUT } from "../core/api.js";
import { LiveContext, useChanges } from "../core/live.js";
import { LocationContext, useAddress } from "../core/router.js";
import { useApi } from "../core/use-api.js";
import { Failure } from "../ui/states.js";
import { Hindrances } from "./hindrances.js";
import { Navigation } from "./navigation.js";
import { NoSuchPage, SECTIONS } from "./pages.js";
import { Entrance, SignInForm } from "./sign-in.js";

export function App() {
  const address = useAddress();
  const { data: visitor, error, reload } = useApi<Visitor>("/auth/session");
  useEffect(() => {
    addEventListener(SIGNED_OUT, reload);
    return () => removeEventListener(SIGNED_OUT, reload);
  }, []);

  if (!visitor && !error) return null;
  return (
    <LocationContext.Provider value={address}>
      {visitor?.user ? (
        <Dashboard visitor={visitor} path={address.pathname} onLeft={reload} />
      ) : (
        <Entrance>
          {visitor ? (
            <SignInForm ways={visitor.signIn} onSignedIn={reload} />
          ) : (
            <Failure error={error} retry={reload} />
          )}
        </Entrance>
      )}
    </LocationContext.Provider>
  );
}

function Dashboard({ visitor, path, onLeft }: { visitor: Visitor; path: string; onLeft(): void }) {
  const live = useChanges();
  const main = useRef<HTMLElement>(null);
  const [segment = "", ...below] = path.split("/").filter(Boolean);
  const section = SECTIONS.find((each) => each.segment === segment);

  // A tab within a page keeps the focus and the scroll position.
  const page = ["runs", "evaluations"].includes(segment) ? `${segment}/${below[0]}` : segment;
  const shown = useRef(page);
  useEffect(() => {
    if (shown.current === page) return;
    shown.current = page;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [page]);

  return (
    <LiveContext.Provider value={live}>
      <a class="skip button" href="#content">
        Skip to the content
      </a>
      <Navigation visitor={visitor} current={segment} live={live} onLeft={onLeft} />
      <main id="content" ref={main} tabIndex={-1}>
        <Hindrances />
        <Contained key={page} draw={() => (section ? section.page(below) : <NoSuchPage />)} />
      </main>
    </LiveContext.Provider>
  );
}

/** A page that cannot be drawn leaves the navigation working. */
function Contained({ draw }: { draw(): ReturnType<(typeof SECTIONS)[number]["page"]> }) {
  const [crash] = useErrorBoundary(reportError);
  if (!crash) return draw();
  const error = new ApiError(0, "This page could not be drawn.", "The server may have been upgraded.");
  return <Failure error={error} retry={() => location.reload()} />;
}
