import { auditedConnections, auditedPushes } from "../../policy/audited-ports.js";
import type { Notifier } from "../../ports/notifier.js";
import type { Services } from "../services.js";

/** Throws `lease_lost` if the work is another process's by now. */
type Confirm = () => Promise<void>;

function after<Input extends unknown[], Result>(confirm: Confirm, act: (...input: Input) => Promise<Result>) {
  return async (...input: Input): Promise<Result> => {
    await confirm();
    return act(...input);
  };
}

/**
 * The same services, which ask before each effect that the store's own checks cannot stop: a push, a write to a forge or
 * tracker, a description, a note or a call of an outside tool. The audit's wrappers know every write, so they do the asking.
 */
export function fencedServices(services: Services, confirm: Confirm): Services {
  const { git, store, publisher } = services;
  return {
    ...services,
    git: { ...git, open: async (...where) => auditedPushes(await git.open(...where), confirm) },
    connections: auditedConnections(services.connections, confirm),
    connectionsFor: (asker) => auditedConnections(services.connectionsFor(asker), confirm),
    publisher: { publish: after(confirm, publisher.publish) },
    store: { ...store, notes: { ...store.notes, put: after(confirm, store.notes.put) } },
    async toolServer(name, settings) {
      const server = await services.toolServer(name, settings);
      return {
        list: (signal) => server.list(signal),
        call: after(confirm, (tool, input, signal) => server.call(tool, input, signal)),
        close: () => server.close(),
      };
    },
  };
}

export const fencedNotifier = (notifier: Notifier, confirm: Confirm): Notifier => ({
  name: notifier.name,
  send: after(confirm, (notification) => notifier.send(notification)),
});
