import {
  clip,
  DAY_MS,
  lenient,
  listOf,
  refusedError,
  SECOND_MS,
  type Send,
  unknownError,
  VendorError,
  wireId,
} from "@shelfsync/ports";
import { delay } from "es-toolkit";
import { z } from "zod";

import { type Api, replyWith } from "../api";
import { LIMITS } from "../limits";
import { getProcess, hasEnded, startProcess } from "../process";

const PATH = "/retailer/subscriptions";
const RESOURCES = ["ORDER", "SHIPMENT"];
const OUR_ID = "subscription-id";
const KEPT_MS = 3650 * DAY_MS;
const MOST_LOOKS = 10;

const subscriptionSchema = z.object({
  id: wireId,
  url: z.string(),
  resources: lenient(z.array(z.string())),
  enabled: lenient(z.boolean()),
});
type Subscription = z.infer<typeof subscriptionSchema>;
const listSchema = replyWith({ subscriptions: listOf(subscriptionSchema) });

const listSubscriptions = async (api: Api): Promise<readonly Subscription[]> =>
  (await api.read({ path: PATH, limit: LIMITS.subscriptions }, listSchema)).subscriptions.items;

const isLiveAt = (url: string, { resources, enabled, ...subscription }: Subscription): boolean =>
  subscription.url === url && enabled !== false && RESOURCES.every((name) => resources?.includes(name));

async function awaitEnd(api: Api, ticket: string): Promise<void> {
  for (let look = 0; look < MOST_LOOKS; look++) {
    const process = await getProcess(api, ticket);
    if (process.status === "FAILURE")
      throw refusedError("FAILURE", `bol refused the subscription: ${clip(process.errorMessage ?? "")}`);
    if (hasEnded(process)) return;
    await delay(SECOND_MS / api.connection.speed);
  }
}

async function save(api: Api, url: string, send: Send): Promise<void> {
  const { cache } = api.connection;
  const all = await listSubscriptions(api);
  const knownId = await cache.get(OUR_ID);
  // The URL ends in its secret. What comes before finds a subscription whose id never reached us.
  const stem = url.slice(0, url.lastIndexOf("/") + 1);
  const earlier =
    all.find((each) => each.url === url) ??
    all.find(({ id }) => id === knownId) ??
    all.find((each) => each.url.startsWith(stem) && each.url.length === url.length);

  let live = earlier && isLiveAt(url, earlier) ? earlier : undefined;
  if (!live) {
    const body = { resources: RESOURCES, url, subscriptionType: "WEBHOOK", enabled: true };
    const path = earlier ? `${PATH}/${encodeURIComponent(earlier.id)}` : PATH;
    const request = { method: earlier ? "PUT" : "POST", path, body, limit: LIMITS.subscriptions } as const;
    await awaitEnd(api, await startProcess(api, request, send));
    live = (await listSubscriptions(api)).find((each) => isLiveAt(url, each));
  }
  if (!live) throw unknownError("unconfirmed", "bol does not show the subscription yet. Ask for it again.");
  await cache.set(OUR_ID, live.id, KEPT_MS);
}

/** It also turns a subscription on again that bol has disabled. */
export const subscribe = (api: Api, url: string, send: Send): Promise<void> =>
  save(api, url, send).catch((error: unknown) => {
    if (!(error instanceof VendorError)) throw error;
    // bol may quote the URL, which is a secret.
    throw new VendorError(error.kind, error.code, error.message.replace(/https?:\/\/\S+/g, "[URL]"));
  });
