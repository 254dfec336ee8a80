// Subscriptions, and the signed notifications that they get. Each is sent once.
import { createPublicKey, generateKeyPairSync, sign } from "node:crypto";

import { once } from "es-toolkit";
import { z } from "zod";

import { type Call, ok, type Reply } from "../core/call";
import type { OrderRules } from "../core/order-actions";
import { isLoopback, push } from "../core/push";
import type { Table } from "../core/store";
import { HOUR_MS, iso, MINUTE_MS, SECOND_MS } from "../core/time";
import type { Processes } from "./processes";
import type { BolAccount } from "./settings";
import { listReply, notFound, parse, type Route } from "./wire";

const ANSWER_WITHIN_MS = 5 * SECOND_MS;
const DISABLED_AFTER = { failures: 10, withinMs: 10 * MINUTE_MS };
const RULE = { name: "subscriptions", count: 10, perMs: SECOND_MS };

const subscriptionRequest = z.object({
  resources: z.array(z.enum(["PROCESS_STATUS", "SHIPMENT", "ORDER"])).min(1),
  url: z.string().refine((url) => url.startsWith("https://") || isLoopback(url), "It must be an https URL"),
  subscriptionType: z.literal("WEBHOOK"),
  enabled: z.boolean().default(true),
});
type Subscription = z.infer<typeof subscriptionRequest> & { readonly id: string };

const newKey = (): string =>
  generateKeyPairSync("rsa", { modulusLength: 2048 })
    .privateKey.export({ type: "pkcs8", format: "pem" })
    .toString();
/** Making one is slow, so accounts begin with the same. */
const firstKey = once(newKey);

export class Webhooks {
  private readonly subscriptions: Table<Subscription>;
  /** Private keys, by ids that count from 0. The last one signs. */
  private readonly keyTable: Table<string>;
  private readonly failedAtMs = new Map<string, number[]>();

  constructor(private readonly account: BolAccount) {
    this.subscriptions = account.table("subscriptions");
    this.keyTable = account.table("signature-keys");
  }

  rotateKey(): void {
    this.keyTable.put(this.keys().length, newKey());
  }

  readonly announce: OrderRules["announce"] = (part, news) => {
    if (news === "status") {
      if (part.state === "shipped") this.notify("SHIPMENT", "UPDATE_TRANSPORT_EVENT", String(part.key));
    } else if (this.account.behaviour.webhooksGetOrders) {
      const type = news === "placed" ? "ORDER_CREATED" : "ORDER_ITEM_CANCELLATION_REQUEST";
      this.notify("ORDER", type, part.orderId);
    }
  };

  routes(processes: Processes): Route[] {
    const { account, subscriptions } = this;
    const saving = (eventType: string): ((call: Call, id: string) => Reply) => {
      const start = processes.define(eventType, (job: { wanted: Subscription; ignored: boolean }) => {
        const { id, url } = job.wanted;
        if (subscriptions.rows.values().some((other) => other.url === url && other.id !== id))
          return { status: "FAILURE", errorMessage: `There is already a subscription for ${url}.` };
        if (!job.ignored) subscriptions.put(id, job.wanted);
        this.failedAtMs.delete(id);
        return { status: "SUCCESS", entityId: id };
      });
      return (call, id) =>
        start(
          { wanted: { ...parse(subscriptionRequest, call.body), id }, ignored: call.ignored },
          undefined,
          0,
        );
    };
    const [create, update] = [saving("CREATE_SUBSCRIPTION"), saving("UPDATE_SUBSCRIPTION")];
    return [
      {
        route: "GET /retailer/subscriptions",
        rule: RULE,
        run: () => listReply(account, "subscriptions", [...subscriptions.rows.values()]),
      },
      {
        route: "POST /retailer/subscriptions",
        rule: RULE,
        run: (call) => create(call, String(account.nextKey())),
      },
      {
        route: "PUT /retailer/subscriptions/*",
        rule: RULE,
        run(call, id) {
          if (!subscriptions.rows.has(id)) throw notFound(`Subscription ${id}`);
          return update(call, id);
        },
      },
      {
        route: "GET /retailer/subscriptions/signature-keys",
        rule: { name: "signature-keys", count: 10, perMs: HOUR_MS },
        run: () =>
          ok({
            signatureKeys: this.keys().map((key, id) => ({
              id: String(id),
              type: "RSA",
              publicKey: createPublicKey(key).export({ type: "spki", format: "der" }).toString("base64"),
            })),
          }),
      },
    ];
  }

  private keys(): string[] {
    if (this.keyTable.rows.size === 0) this.keyTable.put(0, firstKey());
    return [...this.keyTable.rows.values()];
  }

  private notify(resource: Subscription["resources"][number], type: string, resourceId: string): void {
    const { row, now } = this.account;
    for (const { id, url, enabled, resources } of this.subscriptions.rows.values()) {
      if (!enabled || !resources.includes(resource)) continue;
      const event = { resource, type, resourceId };
      const json = JSON.stringify({ retailerId: Number(row.sellerId), timestamp: iso(now()), event });
      const keys = this.keys();
      const signed = sign("sha256", Buffer.from(json), keys.at(-1) ?? "").toString("base64");
      const signature = `keyId=${keys.length - 1}, algorithm="rsa-sha256", signature=${signed}`;
      void push(url, json, ANSWER_WITHIN_MS, { signature }).then((answer) => {
        if (!answer || answer.status >= 300) this.countFailure(id);
      });
    }
  }

  private countFailure(id: string): void {
    const nowMs = this.account.now();
    const sinceMs = nowMs - this.account.scaled(DISABLED_AFTER.withinMs);
    const recent = [...(this.failedAtMs.get(id) ?? []), nowMs].filter((atMs) => atMs > sinceMs);
    this.failedAtMs.set(id, recent);
    const subscription = this.subscriptions.rows.get(id);
    if (subscription && recent.length >= DISABLED_AFTER.failures)
      this.subscriptions.put(id, { ...subscription, enabled: false });
  }
}
