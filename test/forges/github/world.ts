import { createHash } from "node:crypto";
import type { Routes } from "./loopback.js";

export const USERS = {
  agent: { id: 1, login: "agent" },
  writer: { id: 2, login: "writer" },
  reviewer: { id: 3, login: "reviewer" },
  outsider: { id: 4, login: "outsider" },
  bot: { id: 5, login: "pullwright[bot]" },
};
export type User = typeof USERS.agent;
export const PAGE_CAP = 3;
export const hash = (value: unknown) => createHash("sha1").update(JSON.stringify(value)).digest("hex");

type Note = { id: number; user: User; body: string; created_at: string; updated_at: string };
type Review = { id: number; user: User; body: string; state: string; submitted_at?: string };
type Thread = {
  id: string;
  path?: string;
  startLine?: number;
  line: number;
  isResolved: boolean;
  resolvedBy?: User;
  reactions?: { user: User; content: string }[];
  comments: (Note & { review?: Review })[];
};
type Event = { __typename: string; id: string; createdAt: string; by: User; label?: { name: string }; to?: User };
type Progress = { id: number; name: string; head_sha: string; status: string; conclusion: string | null };
export type Check = Progress & { suite: number; app: string; log?: string };
export type Run = Progress & { workflow_id: number; check_suite_id: number };
type Status = { id: number; sha: string; context: string; state: string; description?: string };

export interface Issue {
  number: number;
  user: User;
  title: string;
  body: string;
  created_at: string;
  closed?: { at: string; by: User; commit?: string };
  edited?: { at: string; by: User };
  /** Fields of its GraphQL node, such as the rendered body and its relations. */
  shown?: object;
  labels: Set<string>;
  assignees: User[];
  events: Event[];
  comments: Note[];
  pull?: { branch: string; draft: boolean; inFork?: boolean };
  reviewers: Set<string>;
  reviews: Review[];
  threads: Thread[];
}

/** The repository acme/shop, as the fake GitHub holds it. */
export function createWorld() {
  let count = 0;
  const world = {
    url: "",
    id: () => ++count,
    /** Each reading is a second later than the last, since GitHub keeps nothing finer. */
    now: () => new Date(Date.now() + 1000 * ++count).toISOString().replace(/\.\d+/, ""),
    branches: new Map([["main", hash("main")]]),
    issues: [] as Issue[],
    checks: [] as Check[],
    runs: [] as Run[],
    statuses: [] as Status[],
    rules: {} as Record<string, object[]>,
    protection: null as object | null,
    /** Whether a pull request's diff shows a line of the new file. */
    shows: (_path: string, _line: number) => true,
    conflicts: false,
    offersDrafts: true,
    signs: true,
    isPrivate: true,
    /** Fields of an issue that this release does not have yet. */
    lacks: [] as string[],
    /** Answers on the web host, outside the API. */
    web: {} as Routes,
    /** These take the place of the repository's own. */
    routes: {} as Routes,
    scopes: "repo",
    tokenLifeMs: 3_600_000,
    permissions: {
      contents: "write",
      pull_requests: "write",
      issues: "write",
      statuses: "write",
      checks: "read",
      actions: "write",
    },
    open(user: User, text: { title: string; body: string }, pull?: Issue["pull"]): Issue {
      const lists = { assignees: [], events: [], comments: [], reviews: [], threads: [] };
      const sets = { labels: new Set<string>(), reviewers: new Set<string>() };
      const issue = {
        number: world.issues.length + 1,
        user,
        ...text,
        created_at: world.now(),
        pull,
        ...lists,
        ...sets,
      };
      world.issues.push(issue);
      return issue;
    },
    note(user: User, body: string): Note {
      const at = world.now();
      return { id: world.id(), user, body, created_at: at, updated_at: at };
    },
  };
  return world;
}
export type World = ReturnType<typeof createWorld>;
