import { useEffect, useRef } from "preact/hooks";
import { type Resource, useApi } from "./use-api.js";

const LIVE_MS = 2000;
const POLL_MS = 10_000;

/** For what can change while no run does, such as a campaign or the queue. Only changes to runs are announced. */
export function usePolled<Data>(path: string): Resource<Data> {
  const resource = useApi<Data>(path, LIVE_MS);
  const reload = useRef(resource.reload);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || reload.current(), POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return resource;
}
