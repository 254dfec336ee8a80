// Some marketplaces put all sellers' notifications in a queue of the operator's. Every replica takes from it.

import { storableText } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import type { NotificationQueue } from "@shelfsync/ports";
import { MARKETPLACES } from "@shelfsync/registry";
import { commaList, httpUrl, readSettings, repeat, systemClock } from "@shelfsync/runtime";
import { z } from "zod";

import { countCue, openCues, type Cues } from "./cues";
import { findHookedSellers } from "./queries";

/** For a queue that answers at once when it is empty. */
const EMPTY_WAIT_MS = 100;

const withQueues = Object.values(MARKETPLACES).flatMap((each) => (each.notificationQueue ? each.name : []));

const queueSetting = z
  .string()
  .regex(/=/, "write each as MARKETPLACE=URL")
  .transform((pair) => ({ marketplace: pair.split("=", 1)[0] ?? "", url: pair.slice(pair.indexOf("=") + 1) }))
  .pipe(
    z.object({
      marketplace: z
        .string()
        .refine((name) => withQueues.includes(name), `only these have queues: ${withQueues.join(", ")}`),
      url: httpUrl,
    }),
  );

export function readQueueSettings(): readonly z.output<typeof queueSetting>[] {
  const settings = readSettings({
    /** Queues of marketplaces' notifications for the API to read, as `MARKETPLACE=URL`, with commas between. */
    SHELFSYNC_NOTIFICATION_QUEUES: commaList.pipe(z.array(queueSetting)).optional(),
  });
  return settings.SHELFSYNC_NOTIFICATION_QUEUES ?? [];
}

export function readNotificationQueues(context: Context): Promise<unknown> {
  const { database, log, signal } = context;
  const cues = openCues(database, systemClock, log);
  const queues = readQueueSettings().flatMap(({ marketplace, url }) => {
    const queue = MARKETPLACES[marketplace]?.notificationQueue?.(url);
    return queue ? { marketplace, queue } : [];
  });
  return Promise.all(
    queues.map(({ marketplace, queue }) =>
      repeat({ name: `reading the notifications of ${marketplace}`, log, signal }, async () =>
        (await takeCues(context, marketplace, queue, cues)) > 0 ? 0 : EMPTY_WAIT_MS,
      ),
    ),
  );
}

/** Gives how many messages it took. */
async function takeCues(
  { database, signal }: Pick<Context, "database" | "signal">,
  marketplace: string,
  queue: NotificationQueue,
  cues: Cues,
): Promise<number> {
  const messages = await queue.take(signal);
  if (messages.length === 0) return 0;
  const sellerIds = messages.map(({ sellerId }) => storableText(sellerId));
  const hooked = await findHookedSellers(database, marketplace, sellerIds);
  for (const { sellerId, orderIds } of messages) {
    const accounts = hooked.filter((account) => account.sellerId === sellerId);
    countCue(marketplace, accounts.length > 0 ? "cued" : "unknown-seller");
    for (const account of accounts) {
      cues.cue(account, orderIds);
      cues.note(account.hash);
    }
  }
  return messages.length;
}
