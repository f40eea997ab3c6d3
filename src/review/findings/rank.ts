import { type Finding, SEVERITIES, type Severity } from "../../domain/review.js";

/** What was only reasoned goes behind what was shown and is one level less grave. */
const REASONED_PENALTY = 1.5;

export const severityRank = ({ severity }: Pick<Finding, "severity">): number => SEVERITIES.indexOf(severity);

/** The best `most`, and any beyond them that block, since nobody can mend what they are not told. */
export function topFindings(findings: readonly Finding[], most: number): Finding[] {
  const rank = (finding: Finding) => severityRank(finding) + (finding.evidence === "reasoned" ? REASONED_PENALTY : 0);
  return findings
    .toSorted((first, second) => Number(first.advisory) - Number(second.advisory) || rank(first) - rank(second))
    .filter(({ advisory }, index) => index < most || !advisory);
}

/** Those of `severity` or graver that the harness saw for itself. A model's word alone fails no job. */
export const shownFindings = (findings: readonly Finding[], severity: Severity): Finding[] =>
  findings.filter((finding) => finding.evidence !== "reasoned" && severityRank(finding) <= severityRank({ severity }));
