import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { type ApiError, asApiError, get } from "./api.js";
import { LiveContext } from "./live.js";

export interface Resource<Data> {
  readonly data?: Data;
  readonly error?: ApiError;
  /** `data` answers an earlier path, and is kept so that the page does not flash while a filter changes. */
  readonly stale: boolean;
  reload(): void;
}

/** Reads `path`. With `liveMs`, reads it again after each change to a run, but no more often than that. */
export function useApi<Data>(path: string | undefined, liveMs?: number): Resource<Data> {
  const { version } = useContext(LiveContext);
  const [state, setState] = useState<{ path?: string; data?: Data; error?: ApiError }>({});
  const ask = useRef((_pauseMs: number) => {});
  const seen = useRef(version);

  useEffect(() => {
    if (path === undefined) return undefined;
    const stop = new AbortController();
    let answeredAt = 0;
    let timer: number | undefined;
    let busy = false;
    let wantedPause: number | undefined;

    // One request at a time, or a slow answer would be overtaken for as long as changes come.
    ask.current = (pauseMs) => {
      wantedPause = busy ? Math.min(pauseMs, wantedPause ?? pauseMs) : undefined;
      if (busy) return;
      clearTimeout(timer);
      timer = window.setTimeout(load, Math.max(0, answeredAt + pauseMs - Date.now()));
    };
    async function load(): Promise<void> {
      busy = true;
      const outcome = await get<Data>(path ?? "", stop.signal).then(
        (data) => ({ data, error: undefined }),
        (error: unknown) => ({ error: asApiError(error) }),
      );
      if (stop.signal.aborted) return;
      setState((before) => ({ path, data: before.path === path ? before.data : undefined, ...outcome }));
      busy = false;
      answeredAt = Date.now();
      if (wantedPause !== undefined) ask.current(wantedPause);
    }
    void load();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [path]);

  useEffect(() => {
    if (version !== seen.current && liveMs !== undefined) ask.current(liveMs);
    seen.current = version;
  }, [version, liveMs]);

  const stale = state.path !== path;
  return { data: state.data, error: stale ? undefined : state.error, stale, reload: () => ask.current(0) };
}

export interface Action {
  readonly busy: boolean;
  readonly error?: ApiError;
  run(work: () => Promise<void>): Promise<void>;
}

/** A request that a person makes, one at a time. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  async function run(work: () => Promise<void>): Promise<void> {
    if (state.busy) return;
    setState({ busy: true });
    const error = await work().then(() => undefined, asApiError);
    setState({ busy: false, error });
  }
  return { ...state, run };
}
