// Push notifications. They bear no signature, and one that fails is not sent again.
import { z } from "zod";

import { Refusal } from "../core/call";
import { stringifyJson } from "../core/json";
import type { Part } from "../core/order-book";
import { isLoopback, push } from "../core/push";
import { iso, SECOND_MS } from "../core/time";
import { CUTOFF_AFTER_MS, substatusOf } from "./posting-shapes";
import type { OzonAccount } from "./settings";
import { badRequest, failure, int64, type Operations, parseBody, skuOf } from "./wire";

const ANSWER_WITHIN_MS = 5 * SECOND_MS;

interface Subscription {
  readonly id: number;
  readonly url: string;
  readonly types: readonly string[];
  readonly createdMs: number;
  readonly isEnabled: boolean;
}

const setRequest = z.object({ url: z.string(), types: z.array(z.string().startsWith("TYPE_")).min(1) });
const idRequest = z.object({ id: int64.transform(Number) });
const updateRequest = idRequest.extend(setRequest.partial().shape);
const enableRequest = idRequest.extend({ enabled: z.boolean() });
const pong = z.object({ version: z.string(), name: z.string(), time: z.iso.datetime({ offset: true }) });

function isPong(reply: Awaited<ReturnType<typeof push>>): boolean {
  try {
    return reply?.status === 200 && pong.safeParse(JSON.parse(reply.text)).success;
  } catch {
    return false;
  }
}

export class Pushes {
  private readonly subscriptions;

  constructor(private readonly account: OzonAccount) {
    this.subscriptions = account.table<Subscription>("subscriptions");
  }

  announce(part: Part, news: "placed" | "status"): void {
    const changed = part.state === "cancelled" ? "TYPE_POSTING_CANCELLED" : "TYPE_STATE_CHANGED";
    const type = news === "placed" ? "TYPE_NEW_POSTING" : changed;
    for (const { url, types, isEnabled } of this.subscriptions.rows.values())
      if (isEnabled && types.includes(type))
        void push(url, stringifyJson({ message_type: type, ...this.newsOf(part, news) }), ANSWER_WITHIN_MS);
  }

  private newsOf(part: Part, news: "placed" | "status"): object {
    const { account } = this;
    const ids = {
      posting_number: part.id,
      warehouse_id: part.locationId,
      seller_id: Number(account.row.sellerId),
    };
    if (news === "status")
      return { ...ids, new_state: substatusOf(account, part), changed_state_date: iso(part.statusChangedMs) };
    return {
      ...ids,
      products: part.lines.map(({ sku, quantity }) => ({
        sku: skuOf(account, account.offers.require(sku)),
        offer_id: sku,
        quantity,
      })),
      in_process_at: iso(part.placedMs),
      shipment_date: iso(part.placedMs + CUTOFF_AFTER_MS),
    };
  }

  /** A URL that fails the handshake is suspended. */
  private save(subscription: Subscription, isIgnored: boolean): object {
    const { id, url, isEnabled } = subscription;
    if (!isLoopback(url)) throw badRequest("The sandbox sends notifications only to this machine");
    if (this.subscriptions.rows.values().some((other) => other.url === url && other.id !== id))
      throw new Refusal(failure(409, "The URL is connected already"));
    if (isIgnored) return {};
    this.subscriptions.put(id, subscription);
    const ping = JSON.stringify({ message_type: "TYPE_PING", time: iso(this.account.now()) });
    if (isEnabled)
      void push(url, ping, ANSWER_WITHIN_MS).then((reply) => {
        if (!isPong(reply) && this.subscriptions.rows.get(id) === subscription)
          this.subscriptions.put(id, { ...subscription, isEnabled: false });
      });
    return {};
  }

  private require(id: number): Subscription {
    const subscription = this.subscriptions.rows.get(id);
    if (!subscription) throw new Refusal(failure(404, "Unknown URL id"));
    return subscription;
  }

  operations(): Operations {
    const { account, subscriptions } = this;
    const role = "Notification";
    return {
      "/v1/notification/list": {
        role,
        run: () => ({
          urls: [...subscriptions.rows.values()].map(({ id, url, types, createdMs, isEnabled }) => ({
            id,
            url,
            enable: isEnabled,
            created_at: iso(createdMs),
            types: types.map((type) => ({ type, description: type })),
          })),
        }),
      },
      "/v1/notification/set": {
        role,
        run: (call) => {
          const fresh = { id: account.nextKey(), createdMs: account.now(), isEnabled: true };
          return this.save({ ...fresh, ...parseBody(setRequest, call) }, call.ignored);
        },
      },
      "/v1/notification/update": {
        role,
        run: (call) => {
          const change = parseBody(updateRequest, call);
          return this.save({ ...this.require(change.id), ...change }, call.ignored);
        },
      },
      "/v1/notification/enable": {
        role,
        run: (call) => {
          const { id, enabled } = parseBody(enableRequest, call);
          return this.save({ ...this.require(id), isEnabled: enabled }, call.ignored);
        },
      },
      "/v1/notification/delete": {
        role,
        run: (call) => {
          const { id } = this.require(parseBody(idRequest, call).id);
          if (!call.ignored) subscriptions.delete(id);
          return {};
        },
      },
    };
  }
}
