import type { Estimate } from "../../src/domain/estimate.js";
import { estimateText } from "../../src/domain/evaluation-words.js";

const at = (share: number): string => `${100 * share}%`;

/** A rate and its interval on a scale from 0 to 100%, and in words. */
export const Interval = ({ estimate }: { readonly estimate: Estimate | null }) => (
  <span class="with-interval">
    <span class="interval" aria-hidden="true">
      {estimate && (
        <>
          <span class="interval-range" style={{ left: at(estimate.low), right: at(1 - estimate.high) }} />
          <span class="interval-value" style={{ left: at(estimate.value) }} />
        </>
      )}
    </span>
    <span class="number">{estimateText(estimate)}</span>
  </span>
);
