import { afterEach, expect, test, vi } from "vitest";
import { Workspaces } from "../../src/mcp/workspaces.js";

afterEach(() => void vi.useRealTimers());

function shelf() {
  const closed: string[] = [];
  const workspaces = new Workspaces<{ close(): Promise<void> }>({ perOwner: 2, inAll: 3, idleMs: 1000 }, () => {});
  const open = (owner: string) => workspaces.open(owner, async (id) => ({ close: async () => void closed.push(id) }));
  return { workspaces, open, closed };
}

test("workspaces are bounded for each owner and in all, and one that fails to open takes no room", async () => {
  const { workspaces, open, closed } = shelf();
  const first = open("ann");
  const broken = workspaces.open("ann", () => Promise.reject(new Error("No such base.")));
  await expect(workspaces.use("ann", broken, async () => {})).rejects.toThrow("No such base.");
  expect(workspaces.latestOf("ann")).toBe(first);

  open("ann");
  expect(() => open("ann")).toThrow("You have 2 workspaces");
  open("bob");
  expect(() => open("cy")).toThrow("no room");
  await workspaces.closeAll();
  expect(closed).toHaveLength(3);
});

test("an idle workspace is disposed and its owner told, but never one that is in use", async () => {
  vi.useFakeTimers();
  const { workspaces, open, closed } = shelf();
  const id = open("ann");
  await workspaces.use("ann", id, async () => {});
  await workspaces.use("ann", id, () => vi.advanceTimersByTimeAsync(5000));
  expect(closed).toEqual([]);

  await vi.advanceTimersByTimeAsync(1000);
  expect([closed, workspaces.latestOf("ann")]).toEqual([[id], id]);
  await expect(workspaces.use("ann", id, async () => {})).rejects.toThrow("gone with its changes");
});
