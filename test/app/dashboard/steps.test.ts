import fc from "fast-check";
import { expect, test } from "vitest";
import { drainsOf } from "../../../src/app/dashboard/drains.js";
import { stepsOf } from "../../../src/app/dashboard/steps.js";
import { spendOf } from "../../../src/domain/spend.js";
import { asked, enter, entriesIn, type Happening, idle, proved, ran, stopped } from "../../support/history.js";

const journal = (...happenings: (Happening | Happening[])[]) =>
  entriesIn({ createdAt: 0, happenings: happenings.flat() });
const drains = (entries: ReturnType<typeof journal>) => drainsOf(entries, stepsOf(entries, false));

test("the steps' costs and times add up to the run's", () => {
  const happening = fc.oneof(
    fc.nat(5000),
    fc.nat(5000).map(idle),
    fc.nat(64).map((cents) => asked(cents / 64)),
    fc.nat(64).map((cents) => asked(cents / 64).slice(0, 1)),
    fc.constantFrom<Happening | Happening[]>(enter("work"), ran("ls", ""), proved("failed"), stopped("blocked", "git")),
  );
  const property = fc.property(fc.array(happening), (happenings) => {
    const entries = journal(ran("ls", ""), ...happenings);
    const steps = stepsOf(entries, true);
    const total = (of: "costUsd" | "durationMs") => steps.reduce((sum, step) => sum + step[of], 0);
    expect({ usd: total("costUsd"), activeMs: total("durationMs") }).toEqual({ ...spendOf(entries), steps: undefined });
  });
  fc.assert(property, { seed: 1 });
});

test("a request shows as running only while the run is active", () => {
  const entries = journal(enter("work"), { type: "model_requested", model: "m", reservedUsd: 1 });
  expect(stepsOf(entries, true)).toMatchObject([{ kind: "model", stage: "work", result: "running" }]);
  expect(stepsOf(entries, false)).toEqual([]);
});

test("what burned a budget is named, with its first step", () => {
  const entries = journal(
    asked(1, 6000),
    ran("cat big.log", "x".repeat(30_000)),
    proved("failed"),
    ...["a", "b", "c"].flatMap((name) => [asked(2, 60_000), ran(`make ${name}`, "No rule.", "same"), ran("ls", "")]),
  );
  expect(drains(entries)).toEqual([
    { seq: 5, text: "The proof failed 1 time. The work after the first cost $6.00." },
    { seq: 8, text: "The same error came back 3 times, first from run (make a)." },
    { seq: 9, text: "run (ls) was called 3 times with the same answer." },
    { seq: 7, text: "3 requests missed the prompt cache, and cost $6.00." },
    { seq: 7, text: "The conversation grew from 6k to 60k tokens, and each request sends all of it." },
    { seq: 3, text: "run (cat big.log) gave 30k characters, before 3 requests." },
  ]);
});

test("so is a run that looks around and never plans", () => {
  const calls = Array.from({ length: 30 }, (_, index) =>
    ran(`try ${index}`, "", index < 10 ? `error ${index}` : undefined),
  );
  expect(drains(journal(calls))).toEqual([
    { seq: 1, text: "10 of its 30 tool calls failed." },
    { seq: 30, text: "It made 30 tool calls and no plan." },
  ]);
});

test("an ordinary run is accused of nothing", () => {
  expect(drains(journal(asked(1, 6000), ran("ls", "a"), asked(1, 7000, 6000), proved("proven")))).toEqual([]);
});
