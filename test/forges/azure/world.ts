export const guid = (number: number) => `00000000-0000-0000-0000-${String(number).padStart(12, "0")}`;
const person = (number: number, displayName: string) => ({ id: guid(number), displayName });

export const PEOPLE = {
  agent: person(1, "agent"),
  writer: person(2, "writer"),
  reviewer: person(3, "reviewer"),
  outsider: person(4, "outsider"),
};
type Identity = typeof PEOPLE.agent;
export type Fields = Record<string, unknown>;

type Note = { id: number; author: Identity; content: string; publishedDate: string; commentType: string };
type Thread = Fields & { id: number; comments: Note[] };
export type Status = { id: number; state: string; description?: string; context: object; commit?: string };
type PullRequest = Fields & { pullRequestId: number; description: string; sourceRefName: string; status: string };
type Build = Fields & { id: number; sourceBranch: string; log?: string };
type Update = { rev: number; revisedBy: Identity; revisedDate: string; fields: Fields };
export type WorkItem = { id: number; fields: Fields; updates: Update[]; comments: Fields[]; relations: object[] };

/** The project "Web Shop" with its repository "web", as the fake Azure DevOps holds them. */
export function createWorld() {
  let count = 0;
  const world = {
    id: () => ++count,
    now: () => new Date(Date.now() + 1000 * ++count).toISOString(),
    refs: new Map([["refs/heads/main", "base"]]),
    pulls: [] as { shown: PullRequest; threads: Thread[]; labels: string[]; reviewers: Fields[]; statuses: Status[] }[],
    statuses: [] as Status[],
    builds: [] as Build[],
    evaluations: [] as Fields[],
    policies: [] as object[],
    items: [] as WorkItem[],
    /** Whether a pull request's trial merge has caught up with its branches. */
    merges: true,
    conflicts: false,
    /** The files that a pull request changes. */
    changed: ["a.txt", "b.txt", "c.txt", "notes.txt"],
    note: (author: Identity, content: string, id = 1, commentType = "text"): Note => ({
      id,
      author,
      content,
      commentType,
      publishedDate: world.now(),
    }),
    revise(item: WorkItem, revisedBy: Identity, changes: Fields): Update {
      const values = { ...changes, "System.ChangedDate": world.now() };
      const fields = Object.entries(values).map(([name, newValue]) => [
        name,
        { oldValue: item.fields[name], newValue },
      ]);
      const rev = item.updates.length + 1;
      const update = { rev, revisedBy, revisedDate: "9999-01-01T00:00:00Z", fields: Object.fromEntries(fields) };
      Object.assign(item.fields, values);
      item.updates.push(update);
      return update;
    },
  };
  return world;
}
export type World = ReturnType<typeof createWorld>;
