import type { JSX } from "preact";

interface Titles {
  readonly words: readonly string[];
  readonly numbers: readonly string[];
}

/** The titles of the columns of words, then of those of numbers, which are set to the right. */
export function TableHead({ words, numbers }: Titles): JSX.Element {
  return (
    <thead>
      <tr>
        {[...words, ...numbers].map((title, column) => (
          <th key={title} scope="col" class={column < words.length ? undefined : "number"}>
            {title}
          </th>
        ))}
      </tr>
    </thead>
  );
}
