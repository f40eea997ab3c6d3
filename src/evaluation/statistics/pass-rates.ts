/** pass^k: the chance that `k` attempts, drawn from those made, all pass. Unbiased (Yao et al., 2024). */
export function allPass(attempts: number, passed: number, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, passed - drawn) / (attempts - drawn);
  return chance;
}

/** pass@k: the chance that at least one of them passes. Unbiased (Chen et al., 2021). */
export const anyPasses = (attempts: number, passed: number, k: number): number =>
  1 - allPass(attempts, attempts - passed, k);
