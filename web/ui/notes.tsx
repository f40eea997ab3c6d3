import { Icon } from "./icon.js";

export const Notes = ({ notes }: { readonly notes: readonly string[] }) => (
  <>
    {notes.map((note) => (
      <div key={note} class="notice tone-warn">
        <Icon name="alert" />
        <div>{note}</div>
      </div>
    ))}
  </>
);
