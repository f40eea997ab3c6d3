import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { pathToFileURL } from "node:url";
import * as acp from "@agentclientprotocol/sdk";
import { expect, onTestFinished, test, vi } from "vitest";
import { mainFile } from "../support/command-line.js";
import { fixScene, MODEL } from "../support/fix-scene.js";
import { writeFiles } from "../support/folders.js";
import { call, FINISH, FIXED_SOURCE, following, TICKET } from "../support/scripted-fix.js";
import { SHELL_FIX, SHELL_PROJECT } from "../support/shell-project.js";

/** The official client, as an editor whose user gives `answers` in turn. */
async function editorOn(options: Parameters<typeof fixScene>[0], answers: string[]) {
  const scene = await fixScene({ files: SHELL_PROJECT, ...options });
  const env = { ...process.env, ...scene.model.variables, PULLWRIGHT_HOME: scene.home };
  const child = spawn(process.execPath, [mainFile(), "acp", ...MODEL], { env, stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const updates: acp.SessionUpdate[] = [];
  const asked: acp.RequestPermissionRequest[] = [];
  const { agent } = acp
    .client({ name: "test" })
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest("session/request_permission", async ({ params }): Promise<acp.RequestPermissionResponse> => {
      asked.push(params);
      const wanted = answers.shift();
      const option = params.options.find(({ kind }) => kind === wanted);
      if (option) return { outcome: { outcome: "selected", optionId: option.optionId } };
      await cancel();
      return { outcome: { outcome: "cancelled" } };
    })
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>));
  const hello = await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION });
  const { sessionId } = await agent.request("session/new", { cwd: scene.folder, mcpServers: [] });
  const cancel = (): Promise<void> => agent.notify("session/cancel", { sessionId });
  async function prompt(text: string, ...attached: acp.ContentBlock[]) {
    updates.length = 0;
    const { stopReason } = await agent.request("session/prompt", {
      sessionId,
      prompt: [{ type: "text", text }, ...attached],
    });
    const said = updates.map((each) =>
      each.sessionUpdate === "agent_message_chunk" && "text" in each.content ? each.content.text : "",
    );
    return { stopReason, said: said.join("") };
  }
  return { ...scene, child, agent, hello, updates, asked, cancel, prompt };
}

test("an editor sends a task with its files, follows it, approves, revises, and applies only when it asks", async () => {
  const comment = call("edit_file", { path: "src/add.js", old: "export", new: "// Sums.\nexport" });
  const script = following([...SHELL_FIX, comment, FINISH]);
  const answers = ["reject_once", "allow_once", "reject_once", "allow_once"];
  const editor = await editorOn({ script, settings: "policy: { approveEveryPlan: true }" }, answers);
  const source = join(editor.folder, "src/add.js");
  expect(editor.hello).toMatchObject({
    protocolVersion: 1,
    agentCapabilities: { promptCapabilities: { embeddedContext: true } },
  });
  await vi.waitFor(
    () => expect(editor.updates).toMatchObject([{ sessionUpdate: "available_commands_update" }]),
    20_000,
  );
  await expect(editor.prompt("/apply")).rejects.toThrow("nothing to apply");
  writeFiles(editor.folder, { "notes.txt": "My own edit.\n" });

  const first = await editor.prompt(
    "add(2, 3) returns -1, but it should return the sum, 5. See",
    { type: "resource_link", name: "add.js", uri: pathToFileURL(source).href },
    { type: "resource", resource: { uri: "untitled:1", text: "An unsaved note." } },
  );
  expect(first).toEqual({ stopReason: "end_turn", said: expect.stringContaining("waits for approval") });
  expect(JSON.stringify(editor.asked[0]?.toolCall)).toContain("The plan changes src/add.js");
  expect(JSON.stringify(editor.model.requests[0]?.body.messages)).toMatch(/See src\/add.js[\s\S]*An unsaved note/);

  const second = await editor.prompt("/resume");
  expect(second.said).toMatch(/Proof: \*\*proven[\s\S]*# Make add return the sum[\s\S]*Not applied/);
  const diff = { type: "diff", path: source, oldText: SHELL_PROJECT["src/add.js"], newText: FIXED_SOURCE };
  expect(editor.updates).toContainEqual(expect.objectContaining({ status: "completed", content: [diff] }));
  expect(editor.updates).toContainEqual(expect.objectContaining({ kind: "edit", locations: [{ path: source }] }));
  const plans = editor.updates.flatMap((each) => (each.sessionUpdate === "plan" ? [each.entries] : []));
  expect(plans.flat()).toContainEqual({ content: "Change src/add.js", priority: "medium", status: "in_progress" });
  expect(new Set(plans.at(-1)?.map(({ status }) => status))).toEqual(new Set(["completed"]));
  const calls = new Map(
    editor.updates.flatMap((each) => ("toolCallId" in each ? [[each.toolCallId, each.status]] : [])),
  );
  expect([...calls.values()].filter((status) => status === "in_progress" || status === "pending")).toEqual([]);
  expect(editor.asked.at(-1)?.toolCall.content).toContainEqual(diff);
  expect(editor.git("status", "--porcelain")).toBe("?? notes.txt");

  const third = await editor.prompt("Put a comment above it.");
  expect(third.said).toContain("Changed 2 files");
  expect([readFileSync(source, "utf8"), editor.branches().length]).toEqual([`// Sums.\n${FIXED_SOURCE}`, 1]);
  expect(editor.git("rev-parse", "HEAD")).toBe(editor.first);
});

test("an editor answers a hand-back and cancels, and its leaving cancels nothing", async () => {
  const question = call("hand_back", { reason: "It is unclear.", questions: ["Integers only?"] });
  const script = following([question, call("run", { command: "sleep 600" })]);
  const editor = await editorOn({ script }, []);
  const commandStarts = () =>
    vi.waitFor(() => expect(editor.updates).toContainEqual(expect.objectContaining({ kind: "execute" })), 60_000);
  await expect(editor.agent.request("session/new", { cwd: editor.home, mcpServers: [] })).rejects.toThrow(/repository/);
  await expect(editor.prompt(" ")).rejects.toThrow("empty");

  expect((await editor.prompt(TICKET)).said).toMatch(/Handed back[\s\S]*Integers only\?/);
  const answered = editor.prompt("Any number.");
  await commandStarts();
  await editor.cancel();
  expect(await answered).toEqual({ stopReason: "cancelled", said: expect.stringContaining("Cancelled by") });
  expect(JSON.stringify(editor.model.requests.at(-1)?.body.messages)).toContain("Any number.");

  await editor.prompt(TICKET);
  editor.prompt("Any number.").catch(() => {});
  await commandStarts();
  editor.child.stdin.end();
  expect(await once(editor.child, "close")).toEqual([0, null]);
  const { json } = await editor.pullwright("runs", "list", "--json");
  expect(json).toMatchObject([{ status: "active" }, { finalStatus: "abandoned" }]);
});

test("cancelling while approval is asked for approves nothing", async () => {
  const editor = await editorOn({ script: following(SHELL_FIX), settings: "policy: { approveEveryPlan: true }" }, []);
  expect(await editor.prompt(TICKET)).toEqual({
    stopReason: "cancelled",
    said: expect.stringContaining("Cancelled by"),
  });
  expect([editor.asked.length, editor.model.requests.length]).toEqual([1, 1]);
});
