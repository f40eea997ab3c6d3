/** The commit status that carries the proof. Branch rules name it, so it must never change. */
export const PROOF_STATUS_NAME = "pullwright/proof";
/** The same holds for the one by which a review blocks. */
export const REVIEW_STATUS_NAME = "pullwright/review";

/** These are no CI jobs: the agent neither waits for them nor repairs them. */
export const OWN_STATUS_NAMES: readonly string[] = [PROOF_STATUS_NAME, REVIEW_STATUS_NAME];
