import type { NotificationSettings } from "../../config/service-settings.js";
import type { Variables } from "../../notifiers/endpoint.js";
import { createSlackNotifier } from "../../notifiers/slack.js";
import { createWebhookNotifier } from "../../notifiers/webhook.js";
import type { Notifier } from "../../ports/notifier.js";

export function composeNotifiers(all: readonly NotificationSettings[], variables: Variables): Notifier[] {
  return all.map((settings) =>
    settings.kind === "slack"
      ? createSlackNotifier(variables, settings.urlVariable)
      : createWebhookNotifier(variables, settings.urlVariable, settings.secretVariable),
  );
}
