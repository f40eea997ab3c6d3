import { expect, test } from "vitest";
import type { Attempt, Evaluation } from "../../../src/domain/evaluation.js";
import type { Judgement } from "../../../src/domain/evaluation-report.js";
import type { Enrolment, TrialResult, Withdrawal } from "../../../src/domain/rollout.js";
import type { Campaign, Member } from "../../../src/ports/campaigns.js";
import { newRun } from "../../support/runs.js";
import { published } from "../../support/scripted-workflow.js";
import { live, type Open, racing, range } from "./scene.js";

/** The store reads only these fields of what it keeps as JSON. */
export function workflowContract(open: Open): void {
  test("of many that save one version of a campaign, one does, with its members", async () => {
    const stores = await open();
    const [store] = stores;
    await live(store, newRun("a1"), published(1));
    const members = (round: number) =>
      range(2).map(
        (position) => ({ repo: `r${position}`, position, round, runId: position ? "a1" : undefined }) as Member,
      );
    for (const version of [0, 1]) {
      const campaign = { id: "c", version, served: true } as Campaign;
      const saved = await racing(stores, 6, ({ campaigns }) => campaigns.save(campaign, members(version)));
      expect(saved.filter(Boolean)).toHaveLength(1);
    }
    expect(await store.campaigns.list(9)).toMatchObject([{ id: "c", version: 2 }]);
    expect(await store.campaigns.members("c", 1)).toMatchObject([
      { member: { repo: "r0" } },
      { run: { pullRequest: { branch: "fix" } } },
    ]);
    expect(await store.agenda.due("campaign", "", 9)).toMatchObject([{ key: "c" }]);
  });

  test("one key is one evaluation with the largest k, whose attempts stay and whose judgements are replaced", async () => {
    const stores = await open();
    const [{ evaluations, judgements }] = stores;
    await racing(stores, 6, (store, n) =>
      store.evaluations.create("key", { id: `e${n}`, k: n + 1, createdAt: Date.now() } as Evaluation),
    );
    const all = await evaluations.list({ idPrefix: "e", limit: 9 });
    expect(all).toMatchObject([{ k: 6 }]);
    const evaluationId = all[0]?.id ?? "";
    for (const number of [2, 1, 1])
      await evaluations.addAttempt({ evaluationId, task: { id: "t" }, number } as Attempt);
    expect(await evaluations.attempts(evaluationId)).toMatchObject([{ number: 1 }, { number: 2 }]);
    await racing(stores, 3, (store) => store.judgements.put(evaluationId, { runId: "a1", by: "dana" } as Judgement));
    expect(await judgements.list(evaluationId)).toHaveLength(1);
  });

  test("trials keep the order in which they were settled, and a rollout is withdrawn once", async () => {
    const stores = await open();
    const [{ rollouts, runs, audit }] = stores;
    for (const id of range(9).map(String)) {
      await runs.create({ ...newRun(id), request: { ...newRun(id).request, rollout: { key: "k" } as Enrolment } });
    }
    const settled = async () => (await rollouts.trials("k")).flatMap(({ runId, result }) => (result ? runId : []));
    const seen = await racing(stores, 9, (store, n) =>
      store.rollouts.settle(String(8 - n), {} as TrialResult).then(settled),
    );
    const last = await settled();
    expect(last).toHaveLength(9);
    for (const order of seen) expect(order).toEqual(last.slice(0, order.length));

    await racing(stores, 3, (store) => store.rollouts.withdraw("k", { reason: "Worse." } as Withdrawal));
    expect([await rollouts.withdrawal("k"), (await audit.head()).seq]).toEqual([{ reason: "Worse." }, 10]);
  });
}
