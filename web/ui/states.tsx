import type { ComponentChildren } from "preact";
import type { ApiError } from "../core/api.js";
import type { Resource } from "../core/use-api.js";
import { Icon, type IconName } from "./icon.js";
import { type Parent, Prose } from "./parts.js";

export const Empty = ({ icon, title, children }: Parent & { icon: IconName; title: string }) => (
  <div class="empty">
    <span class="empty-icon">
      <Icon name={icon} />
    </span>
    <h2>{title}</h2>
    {children}
  </div>
);

export function Failure({ error, retry }: { readonly error?: ApiError; retry?(): void }) {
  if (!error) return null;
  return (
    <div class="notice tone-bad" role="alert">
      <Icon name="alert" />
      <div>
        <Prose text={error.message} />
        {error.cure && <Prose text={error.cure} />}
      </div>
      {retry && (
        <button type="button" class="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

const Skeleton = () => (
  <div class="skeleton" role="status" aria-label="Loading">
    <span />
    <span />
    <span />
  </div>
);

/** What was last read stays on the page when a later reading fails. */
export function Loaded<Data>({ from, children }: { from: Resource<Data>; children(data: Data): ComponentChildren }) {
  const { data, error, stale, reload } = from;
  if (data === undefined) return error ? <Failure error={error} retry={reload} /> : <Skeleton />;
  return (
    <div class="stack" aria-busy={stale}>
      <Failure error={error} retry={reload} />
      {children(data)}
    </div>
  );
}
