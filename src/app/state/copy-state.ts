import { isDeepStrictEqual } from "node:util";
import { PullwrightError } from "../../domain/errors.js";
import type { Inspection, Loaded, RowCounts } from "../../ports/state-transfer.js";
import { type AuditCheck, checkAudit } from "../audit/check.js";
import type { Services } from "../services.js";

export interface CopiedState {
  readonly tables: RowCounts;
  readonly audit: AuditCheck;
}

type Copier = Pick<Services, "stateTransfer">;

export async function moveState({ stateTransfer }: Copier, signal: AbortSignal): Promise<CopiedState> {
  return reported(await (await stateTransfer()).move(auditCopy, signal));
}

export async function restoreState({ stateTransfer }: Copier, file: string, signal: AbortSignal): Promise<CopiedState> {
  return reported(await (await stateTransfer()).restore(file, auditCopy, signal));
}

const reported = ({ tables, findings }: Loaded<AuditCheck>): CopiedState => ({ tables, audit: findings });

/** Damage that the source has too is reported and kept: refusing it would leave the sound runs stranded. */
const auditCopy: Inspection<AuditCheck> = async (copy, source) => {
  const check = await checkAudit(copy);
  const isFaithful = check.intact
    ? check.head === (await source.audit.head()).hash
    : isDeepStrictEqual(check.problems.toSorted(), (await checkAudit(source)).problems.toSorted());
  if (isFaithful) return check;
  const message = `The copy's audit chain differs from its source's. ${check.problems[0] ?? ""}`.trim();
  throw new PullwrightError("store", message, "Nothing was kept, and the source is as it was.");
};
