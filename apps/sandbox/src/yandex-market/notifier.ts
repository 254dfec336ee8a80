import { z } from "zod";

import { ControlError } from "../core/control-error";
import { parseJson, stringifyJson } from "../core/json";
import type { OrderRules } from "../core/order-actions";
import { isLoopback, push } from "../core/push";
import { iso, MINUTE_MS, SECOND_MS } from "../core/time";
import { statusOf } from "./order-shapes";
import type { OrderDesk } from "./orders";
import type { Business } from "./settings";

/** Yandex goes on for two weeks, ever more seldom. Only its first hour is simulated. */
const MOST_TRIES = 60;

const subscription = z.strictObject({ url: z.string().refine(isLoopback, "must be on this machine") });
const answer = z.object({ version: z.string().min(1), name: z.string().min(1), time: z.iso.datetime() });

interface Delivery {
  readonly json: string;
  readonly tries: number;
}

interface Notifier {
  /** As when the seller enters a URL in the portal. */
  subscribe: (input: unknown) => Promise<object>;
  announce: NonNullable<OrderRules["announce"]>;
}

function isProperAnswer(text: string): boolean {
  try {
    return answer.safeParse(parseJson(text)).success;
  } catch {
    return false;
  }
}

export function createNotifier(account: Business, desk: OrderDesk): Notifier {
  const settings = account.table<string>("notifications");
  const target = (url: string): string =>
    account.behaviour.appendsNotificationPath ? `${url}/notification` : url;
  const retry = account.agenda.define<Delivery>("notify", (delivery) => void deliver(delivery));

  async function deliver({ json, tries }: Delivery): Promise<void> {
    const url = settings.rows.get("url");
    if (url === undefined) return;
    const { status } = (await push(target(url), json, 10 * SECOND_MS)) ?? {};
    if (status !== 200 && status !== 400 && tries < MOST_TRIES)
      retry({ json, tries: tries + 1 }, account.scaled(MINUTE_MS));
  }

  return {
    async subscribe(input) {
      const { url } = subscription.parse(input);
      const ping = stringifyJson({ notificationType: "PING", time: iso(account.now()) });
      const reply = await push(target(url), ping, SECOND_MS);
      if (reply?.status !== 200 || !isProperAnswer(reply.text))
        throw new ControlError(409, "the URL did not answer PING properly within a second");
      settings.put("url", url);
      return { url };
    },

    announce(part, news) {
      if (!settings.rows.has("url")) return;
      const at = iso(account.now());
      const state = statusOf(account, part);
      const items = part.lines.map(({ sku, quantity }) => ({ offerId: sku, count: quantity }));
      const events = {
        placed: { notificationType: "ORDER_CREATED", items, createdAt: at },
        "cancellation-requested": { notificationType: "ORDER_CANCELLATION_REQUEST", requestedAt: at },
        status:
          state.status === "CANCELLED"
            ? { notificationType: "ORDER_CANCELLED", items, cancelledAt: at }
            : { notificationType: "ORDER_STATUS_UPDATED", ...state, updatedAt: at },
      };
      const about = { orderId: BigInt(part.orderId), campaignId: desk.campaignOf(part).id };
      void deliver({ json: stringifyJson({ ...events[news], ...about }), tries: 1 });
    },
  };
}
