import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";
import type { KnownRepository } from "../../src/domain/visitor.js";
import { repoName } from "../core/format.js";
import { useApi } from "../core/use-api.js";
import { Icon } from "./icon.js";
import type { Parent } from "./parts.js";

interface Choice<Value extends string> {
  readonly label: string;
  readonly value: Value;
  readonly options: readonly (readonly [value: Value, label: string])[];
  onChange(value: Value): void;
}

export function Segments<Value extends string>({ label, value, options, onChange }: Choice<Value>) {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

export const Select = ({ label, value, options, onChange }: Choice<string>) => (
  <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
    {options.map(([option, text]) => (
      <option key={option} value={option}>
        {text}
      </option>
    ))}
  </select>
);

export const useRepositories = () => useApi<{ repositories: readonly KnownRepository[] }>("/repositories");

/** Short names, but for those that two repositories share. */
export function repoOptions(repos: readonly string[]): Choice<string>["options"] {
  const names = repos.map(repoName);
  const isShared = (name: string): boolean => names.indexOf(name) !== names.lastIndexOf(name);
  return repos.map((repo) => [repo, isShared(repoName(repo)) ? repo : repoName(repo)] as const);
}

export function RepoFilter({ value = "", onChange }: { value?: string; onChange(repo: string): void }) {
  const known = useRepositories().data?.repositories.map(({ repo }) => repo) ?? [];
  const repos = [...new Set([...known, value])].filter(Boolean);
  const options = [["", "All repositories"] as const, ...repoOptions(repos)];
  return <Select label="Repository" value={value} options={options} onChange={onChange} />;
}

interface Tab {
  readonly href: string;
  readonly label: string;
  readonly current: boolean;
  readonly note?: ComponentChildren;
}

export const Tabs = ({ label, tabs }: { readonly label: string; readonly tabs: readonly Tab[] }) => (
  <nav class="tabs" aria-label={label}>
    {tabs.map(({ href, label, current, note }) => (
      <a key={href} href={href} aria-current={current ? "page" : undefined}>
        {label}
        {note ? <span class="count">{note}</span> : null}
      </a>
    ))}
  </nav>
);

/** The browser keeps focus inside it, closes it on Escape, and gives focus back. */
export function Dialog({ title, onClose, children }: Parent & { title: string; onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <header class="card-header">
        <h2 id={id}>{title}</h2>
        <button type="button" class="button quiet" aria-label="Close" onClick={() => dialog.current?.close()}>
          <Icon name="cross" />
        </button>
      </header>
      <div class="stack">{children}</div>
    </dialog>
  );
}
