import { createContext } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { listen } from "./api.js";

const RECONNECT_MS = 3000;

export interface Live {
  /** Grows whenever a run that the reader can see has changed. */
  readonly version: number;
  readonly waiting: number;
  readonly offline: boolean;
}

const NOT_YET: Live = { version: 0, waiting: 0, offline: false };
export const LiveContext = createContext(NOT_YET);

/** Listens until `path` changes, and reconnects. A hidden tab lets go, since a browser allows few connections to one host. */
export function useStream(path: string | undefined, onEvent: (name: string, data: unknown) => void): void {
  const [visible, setVisible] = useState(!document.hidden);
  const handle = useRef(onEvent);
  handle.current = onEvent;

  useEffect(() => {
    const update = () => setVisible(!document.hidden);
    document.addEventListener("visibilitychange", update);
    return () => document.removeEventListener("visibilitychange", update);
  }, []);

  useEffect(() => {
    if (!path || !visible) return undefined;
    const stop = new AbortController();
    void (async () => {
      while (!stop.signal.aborted) {
        await listen(path, stop.signal, (name, data) => handle.current(name, data)).catch(() => {
          if (!stop.signal.aborted) handle.current("offline", undefined);
        });
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
      }
    })();
    return () => stop.abort();
  }, [path, visible]);
}

export function useChanges(): Live {
  const [live, setLive] = useState(NOT_YET);
  useStream("/changes", (name, data) =>
    setLive((before) =>
      name === "changed"
        ? { version: before.version + 1, waiting: (data as Pick<Live, "waiting">).waiting, offline: false }
        : { ...before, offline: true },
    ),
  );
  return live;
}
