import { readAddressPolicy, type Context } from "@shelfsync/context";
import { meter, repeat } from "@shelfsync/runtime";

import { countFailingWebhooks } from "./queries";
import { queueDigests, queueHoldMessages, queueOrderMessages } from "./queue";
import { sendMessages } from "./send";

export function runWebhooks(context: Context): Promise<unknown> {
  const { database, log, signal } = context;
  const policy = readAddressPolicy();
  meter()
    .createObservableGauge("shelfsync_failing_webhooks", {
      description: "Webhooks that have failed three times in a row. Every replica reports them all.",
    })
    .addCallback(async (result) => result.observe(await countFailingWebhooks(database)));
  return Promise.all([
    repeat({ name: "queueing order webhooks", log, signal }, async () =>
      (await queueOrderMessages(database, log)) ? 0 : 500,
    ),
    repeat({ name: "queueing hold webhooks", log, signal }, async () =>
      (await queueHoldMessages(database)) ? 0 : 1000,
    ),
    repeat({ name: "queueing digests", log, signal }, () => queueDigests(context).then(() => 5000)),
    sendMessages(context, policy),
  ]);
}
