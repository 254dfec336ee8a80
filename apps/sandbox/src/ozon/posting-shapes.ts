// States that no order action leads to, such as arbitration. The control API sets them by Ozon's own names.
import { z } from "zod";

import { decimal } from "../core/call";
import { ControlError } from "../core/control-error";
import { buyerOf, type Part, type Return } from "../core/order-book";
import type { Shop } from "../core/simulator";
import { DAY_MS, iso } from "../core/time";
import type { OzonAccount } from "./settings";
import { CURRENCY, skuOf } from "./wire";

const postingInput = z.strictObject({
  posting: z.string(),
  status: z.string(),
  substatus: z.string().optional(),
});
const returnInput = z.strictObject({ posting: z.string(), state: z.string(), group: z.string().optional() });

type PostingState = z.infer<typeof postingInput> & { readonly over: Part["state"] };
type ReturnState = z.infer<typeof returnInput> & { readonly atMs: number };

/** It lasts until an order action moves the posting on. */
function rareStatusOf(account: OzonAccount, part: Part): PostingState | undefined {
  const set = account.table<PostingState>("posting-states").rows.get(part.id);
  return set?.over === part.state ? set : undefined;
}

export const rareReturnStateOf = (account: OzonAccount, item: Return): ReturnState | undefined =>
  account.table<ReturnState>("return-states").rows.get(item.partId);

export function stateActions(account: OzonAccount): Shop["actions"] {
  function partNamed(posting: string): Part {
    const part = account.orders.part(posting);
    if (!part) throw new ControlError(404, `${account.row.name} has no posting ${posting}`);
    return part;
  }

  return {
    "set-posting-status"(input) {
      const given = postingInput.parse(input);
      const part = partNamed(given.posting);
      account.table<PostingState>("posting-states").put(part.id, { ...given, over: part.state });
      account.orders.save(Object.assign(part, { statusChangedMs: account.now() }));
      return given;
    },
    "set-return-state"(input) {
      const given = returnInput.parse(input);
      const { id } = partNamed(given.posting);
      account.table<ReturnState>("return-states").put(id, { ...given, atMs: account.now() });
      return given;
    },
  };
}

/** How long after the order a posting must be packed. */
export const CUTOFF_AFTER_MS = DAY_MS;

const STATUSES = {
  new: ["awaiting_packaging", "posting_created"],
  packed: ["awaiting_deliver", "posting_not_in_carriage"],
  shipped: ["delivering", "posting_on_way_to_city"],
  delivered: ["delivered", "posting_received"],
  cancelled: ["cancelled", "posting_canceled"],
} as const;

const CANCELLERS = {
  buyer: { cancellation_type: "client", cancellation_initiator: "Клиент" },
  seller: { cancellation_type: "seller", cancellation_initiator: "Продавец" },
  split: { cancellation_type: "", cancellation_initiator: "" },
};

export const orderNumberOf = (orderKey: number): string => `${orderKey}-0001`;

export function statusOf(account: OzonAccount, part: Part): string {
  const usual = part.cancellation?.by === "split" ? account.behaviour.splitStatus : STATUSES[part.state][0];
  return rareStatusOf(account, part)?.status ?? usual;
}

function cancellationOf({ cancellation }: Part): object {
  // A live posting has the object too, with empty values.
  if (!cancellation)
    return { cancellation_type: "", cancellation_initiator: "", cancelled_after_ship: false };
  // "Ship" is Ozon's word for packing: the goods may still be on the shelf.
  return { ...CANCELLERS[cancellation.by], cancelled_after_ship: cancellation.from !== "new" };
}

function customerOf(part: Part): object {
  const { name, phone, address, city, comment } = buyerOf(part.orderKey);
  return { name, phone, address: { address_tail: address, city, comment } };
}

function sharedFields(account: OzonAccount, part: Part): object {
  return {
    posting_number: part.id,
    parent_posting_number: part.parentId ?? "",
    order_id: part.orderKey,
    order_number: orderNumberOf(part.orderKey),
    status: statusOf(account, part),
    substatus: rareStatusOf(account, part)?.substatus ?? STATUSES[part.state][1],
    in_process_at: iso(part.placedMs),
    shipment_date: iso(part.placedMs + CUTOFF_AFTER_MS),
    delivering_date: part.shippedMs === undefined ? undefined : iso(part.shippedMs),
    delivery_method: {
      warehouse_id: part.locationId,
      warehouse: account.locationById(part.locationId)?.name,
    },
    cancellation: cancellationOf(part),
  };
}

export const productOf = (account: OzonAccount, sku: string): object => ({
  offer_id: sku,
  name: sku,
  sku: skuOf(account, account.offers.require(sku)),
});

export function listedPosting(account: OzonAccount, part: Part): object {
  const { name, email } = buyerOf(part.orderKey);
  return {
    ...sharedFields(account, part),
    addressee: { name },
    customer: { ...customerOf(part), customer_email: email },
    products: part.lines.map((line) => ({
      ...productOf(account, line.sku),
      quantity: line.quantity,
      price: { amount: decimal(line.priceMinor), currency: CURRENCY },
    })),
  };
}

export function singlePosting(account: OzonAccount, part: Part, withRelated: boolean): object {
  const { name, phone } = buyerOf(part.orderKey);
  const related = account.orders.partsOf(part.orderId).filter((other) => other !== part);
  return {
    ...sharedFields(account, part),
    addressee: { name, phone },
    customer: customerOf(part),
    products: part.lines.map((line) => ({
      ...productOf(account, line.sku),
      quantity: line.quantity,
      price: decimal(line.priceMinor),
      currency_code: CURRENCY,
    })),
    related_postings: withRelated ? { related_posting_numbers: related.map((other) => other.id) } : undefined,
  };
}
