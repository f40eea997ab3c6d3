import type { ForgeStage, Person } from "./stage.js";

type Done<Value = unknown> = Value | Promise<Value>;

/** What people do with a review on a forge. A thread is named by its place among those on lines, from 0. */
export interface ReviewStage extends Pick<ForgeStage, "forge" | "path" | "accounts" | "push" | "close"> {
  /** Whether the forge can apply a suggestion, lets the agent resolve a thread, and has a thumbs-down. */
  readonly can: { readonly suggest: boolean; readonly resolve: boolean; readonly dislike: boolean };
  /** Gives its number. The branch has been pushed. */
  propose(by: Person, branch: string, more?: { body?: string; inFork?: boolean }): Done<number>;
  /** The opening comments, as the service holds them. `replaces` are the lines that a suggestion would replace. */
  threads(number: number): Done<{ path: string; line: number; body: string; replaces?: [number, number] }[]>;
  react(number: number, thread: number, by: Person, approves: boolean): Done;
  reviewStatus(number: number): Done<{ state: string; description: string } | undefined>;
  /** These two only where the service lets a test do what a browser does. */
  answer?(number: number, thread: number, by: Person, body: string): Done;
  resolve?(number: number, thread: number, by: Person): Done;
}
