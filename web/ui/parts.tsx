import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { exposeInvisible } from "../../src/domain/invisible.js";
import { ago, moment } from "../core/format.js";
import { Icon, type IconName } from "./icon.js";

export interface Parent {
  readonly children?: ComponentChildren;
}

export type Tone = "good" | "warn" | "bad" | "info" | "plain";
/** Colour never speaks alone: each has an icon and words. */
export type Mark = readonly [tone: Tone, icon: IconName, label: string];

export const Badge = ({ mark: [tone, icon, label] }: { readonly mark: Mark }) => (
  <span class={`badge tone-${tone}`}>
    <Icon name={icon} />
    {label}
  </span>
);

export function PageHeader({ title, lead, children }: Parent & { title: string; lead?: ComponentChildren }) {
  useEffect(() => {
    document.title = `${title} · Pullwright`;
  }, [title]);
  return (
    <header class="page-header">
      <div class="page-title">
        <h1>{title}</h1>
        {lead && <div class="lead">{lead}</div>}
      </div>
      {children && <div class="controls">{children}</div>}
    </header>
  );
}

interface CardProps extends Parent {
  readonly title?: string;
  readonly aside?: ComponentChildren;
  /** The content reaches the card's edges. */
  readonly flush?: boolean;
}

export const Card = ({ title, aside, flush, children }: CardProps) => (
  <section class={flush ? "card flush" : "card"}>
    {title && (
      <header class="card-header">
        <h2>{title}</h2>
        {aside}
      </header>
    )}
    {children}
  </section>
);

export const Stat = ({ label, value, children }: Parent & { label: string; value: string }) => (
  <div class="stat">
    <dt>{label}</dt>
    <dd class="stat-value">{value}</dd>
    <dd class="stat-note">{children}</dd>
  </div>
);

export const Meter = ({ share, tone = "info" }: { share: number; tone?: Tone }) => (
  <span class={`meter tone-${tone}`} aria-hidden="true">
    <span style={{ width: `${100 * Math.min(1, share || 0)}%` }} />
  </span>
);

export function When({ time }: { readonly time: string | number }) {
  const date = new Date(time);
  return (
    <time dateTime={date.toISOString()} title={moment(date.getTime())}>
      {ago(date.getTime())}
    </time>
  );
}

/** An address from a ticket or a forge becomes a link only if it is a web address. */
export function OutLink({ href, children }: Parent & { readonly href?: string }) {
  if (!href || !/^https?:\/\//i.test(href)) return <span>{children}</span>;
  return (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
      <Icon name="external" />
    </a>
  );
}

/** Whatever may scroll can be scrolled by keyboard. */
export const Scroller = ({ label, children }: Parent & { readonly label: string }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari gives a scrolling box no focus of its own.
  // biome-ignore lint/a11y/useSemanticElements: It is no set of fields, and a section would be a landmark.
  <div class="scroller" tabIndex={0} role="group" aria-label={label}>
    {children}
  </div>
);

export const Code = ({ label, text }: { readonly label: string; readonly text: string }) => (
  <figure class="code">
    <figcaption>{label}</figcaption>
    <Scroller label={label}>
      <pre>{exposeInvisible(text)}</pre>
    </Scroller>
  </figure>
);

/** Untrusted prose. Only its code spans are set apart, and nothing in it becomes markup or a link. */
export const Prose = ({ text }: { readonly text: string }) => (
  <p class="prose">
    {exposeInvisible(text)
      .split(/(?<!`)`([^`\n]+)`(?!`)/)
      .map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}
  </p>
);

export function Bullets({ title, items, code }: { title?: string; items: readonly string[]; code?: boolean }) {
  if (items.length === 0) return null;
  return (
    <div>
      {title && <h3>{title}</h3>}
      <ul class="bullets">
        {items.map((item) => (
          <li key={item}>{code ? <code>{item}</code> : <Prose text={item} />}</li>
        ))}
      </ul>
    </div>
  );
}
