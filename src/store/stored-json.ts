import { PullwrightError } from "../domain/errors.js";

/** SQLite checks the layout of its pages but not their text, so damage can first show here. */
export function parseStored(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const cure = "`pullwright audit check` names the damaged runs. docs/operations.md says how to restore a backup.";
    throw new PullwrightError("store", "A row of the database is damaged.", cure, { cause });
  }
}
