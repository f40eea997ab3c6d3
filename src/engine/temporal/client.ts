import { Client, Connection, isGrpcServiceError } from "@temporalio/client";
import { explain, PullwrightError } from "../../domain/errors.js";
import { oneLine } from "../../domain/text.js";
import type { TurnQueue } from "../../ports/fleet.js";
import type { TemporalAccess } from "./access.js";
import { TURN_SIGNAL, type TurnSignal, taskQueueOf, WORKFLOW_TYPE, workflowIdOf } from "./names.js";
import type { pullwrightRun } from "./workflow.js";

const ANSWER_MS = 5000;
/** gRPC's own wait between attempts grows to two minutes. */
const RECONNECT_MS = 2000;
const GRPC = { notFound: 5, permissionDenied: 7, unauthenticated: 16 };

export interface TemporalClient {
  call(runId: string, queue: TurnQueue): Promise<void>;
  /** Throws `config` if Temporal refuses, and `remote` if it does not answer. */
  check(): Promise<void>;
  close(): Promise<void>;
}

/** Connects when it is first used, and again whenever it must. */
export function createTemporalClient(access: TemporalAccess, leaseMs: number): TemporalClient {
  const { namespace, ...where } = access;
  const channelArgs = { "grpc.max_reconnect_backoff_ms": RECONNECT_MS };
  // With no retries of its own: a call that fails is made again from the store.
  const connection = Connection.lazy({ ...where, channelArgs, interceptors: [] });
  const client = new Client({ connection, namespace });

  async function ask(request: () => Promise<unknown>): Promise<void> {
    try {
      await connection.withDeadline(Date.now() + ANSWER_MS, request);
    } catch (error) {
      throw failureOf(access, error);
    }
  }

  return {
    call: (runId, queue) =>
      ask(() =>
        client.workflow.signalWithStart<typeof pullwrightRun, TurnSignal>(WORKFLOW_TYPE, {
          workflowId: workflowIdOf(runId),
          taskQueue: taskQueueOf("looks"),
          args: [runId, leaseMs],
          signal: TURN_SIGNAL,
          signalArgs: [queue, leaseMs],
        }),
      ),
    check: () => ask(() => connection.workflowService.describeNamespace({ namespace })),
    close: () => connection.close(),
  };
}

function failureOf({ address, namespace }: TemporalAccess, error: unknown): PullwrightError {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  const code: number | undefined = isGrpcServiceError(cause) ? cause.code : undefined;
  const said = oneLine(isGrpcServiceError(cause) ? cause.details : explain(cause), 300).replace(
    / Resolution note: ?$/,
    "",
  );
  if (code === GRPC.notFound) {
    const cure = "Create it, or name another as fleet.temporal.namespace.";
    return new PullwrightError("config", `Temporal at ${address} has no namespace ${namespace}.`, cure);
  }
  if (code === GRPC.permissionDenied || code === GRPC.unauthenticated) {
    const cure = "Check the API key in the variable that fleet.temporal.apiKeyVariable names, and the namespace.";
    return new PullwrightError("config", `Temporal at ${address} refuses access: ${said}`, cure);
  }
  const cure = "Check that it is up, and the address and TLS settings under fleet.temporal.";
  return new PullwrightError("remote", `Temporal at ${address} does not answer: ${said}`, cure);
}
