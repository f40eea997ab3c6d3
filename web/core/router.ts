import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { withQuery } from "./api.js";

const here = (): URL => new URL(location.href);

export const LocationContext = createContext(here());

export function navigate(to: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", to);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Follows the address bar, and makes every plain link to a page of the dashboard open in place. */
export function useAddress(): URL {
  const [address, setAddress] = useState(here);
  useEffect(() => {
    const update = () => setAddress(here());
    const follow = (event: MouseEvent): void => {
      const href = event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : undefined;
      const isPlain = !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey || event.button !== 0);
      if (!href || !isPlain || !/^\/(?!api\/|\/)/.test(href)) return;
      event.preventDefault();
      navigate(href);
    };
    addEventListener("popstate", update);
    addEventListener("click", follow);
    return () => {
      removeEventListener("popstate", update);
      removeEventListener("click", follow);
    };
  }, []);
  return address;
}

type Query = Readonly<Record<string, string | undefined>>;

/** Filters live in the address, so that a view can be shared. */
export function useQuery(): [Query, (change: Query) => void] {
  const { searchParams } = useContext(LocationContext);
  const change = (changed: Query): void =>
    navigate(withQuery(location.pathname, { ...Object.fromEntries(here().searchParams), ...changed }), {
      replace: true,
    });
  return [Object.fromEntries(searchParams), change];
}
