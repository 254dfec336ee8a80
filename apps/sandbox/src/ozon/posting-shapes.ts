// States that no order action leads to, such as arbitration. The control API sets them by Ozon's own names.
import { z } from "zod";

import { decimal } from "../core/call";
import { ControlError } from "../core/control-error";
import { buyerOf, type Cancellation, type Part, type Return } from "../core/order-book";
import type { Shop } from "../core/simulator";
import { DAY_MS, iso } from "../core/time";
import { integrationOf, need, noteProgress, progressOf } from "./progress";
import type { OzonAccount } from "./settings";
import { CURRENCY, skuOf } from "./wire";

const postingInput = z.strictObject({
  posting: z.string(),
  status: z.string(),
  substatus: z.string().optional(),
});
const returnInput = z.strictObject({ posting: z.string(), state: z.string(), group: z.string().optional() });
const obstaclesInput = z.strictObject({
  posting: z.string(),
  needs: z.array(need).default([]),
  failures: z.int().nonnegative().default(0),
});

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
    "hinder-packing"(input) {
      const given = obstaclesInput.parse(input);
      noteProgress(account, partNamed(given.posting), { needs: given.needs, failuresLeft: given.failures });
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
  return rareStatusOf(account, part)?.status ?? usualStateOf(account, part)[0];
}

export const substatusOf = (account: OzonAccount, part: Part): string =>
  rareStatusOf(account, part)?.substatus ?? usualStateOf(account, part)[1];

function usualStateOf(account: OzonAccount, part: Part): readonly [status: string, substatus: string] {
  const { packing, carriageId, trackingNumber } = progressOf(account, part);
  const [status, substatus] = STATUSES[part.state];
  if (part.cancellation?.by === "split") return [account.behaviour.splitStatus, substatus];
  if (part.state === "new" && packing === "failed") return [status, "ship_failed"];
  if (part.state !== "packed") return [status, substatus];
  if (!trackingNumber && integrationOf(account, part.locationId) === "3pl_tracking")
    return ["awaiting_registration", "posting_awaiting_registration"];
  return [status, carriageId ? "posting_in_carriage" : substatus];
}

function reasonIdOf({ by, reason = "402" }: Cancellation): number {
  if (by !== "seller") return 0;
  return reason === "out-of-stock" ? 352 : Number(reason);
}

function cancellationOf({ cancellation }: Part): object {
  // A live posting has the object too, with empty values.
  if (!cancellation)
    return { cancellation_type: "", cancellation_initiator: "", cancelled_after_ship: false };
  // "Ship" is Ozon's word for packing: the goods may still be on the shelf.
  return {
    ...CANCELLERS[cancellation.by],
    cancel_reason_id: reasonIdOf(cancellation),
    cancelled_after_ship: cancellation.from !== "new",
  };
}

function customerOf(part: Part): object {
  const { name, phone, address, city, comment } = buyerOf(part.orderKey);
  return { name, phone, address: { address_tail: address, city, comment } };
}

/** What a request's `with` asks for. */
interface Extras {
  readonly barcodes?: boolean;
  readonly related_postings?: boolean;
}

function packingFields(account: OzonAccount, part: Part, extras: Extras): object {
  const { needs = [], packing, trackingNumber = "" } = progressOf(account, part);
  const isNew = part.state === "new";
  const skusIf = (isNeeded = false): string[] =>
    isNew && isNeeded ? part.lines.map(({ sku }) => String(skuOf(account, account.offers.require(sku)))) : [];
  const shipAction = {
    "in-process": "ship_async_in_process",
    failed: "ship_async_retry",
    none: "ship_async",
  };
  const barcode = isNew ? "0" : String(part.key).padStart(15, "7");
  return {
    tpl_integration_type: integrationOf(account, part.locationId),
    tracking_number: trackingNumber,
    available_actions: isNew ? [needs.includes("cutoff") ? "set_cutoff" : shipAction[packing ?? "none"]] : [],
    requirements: {
      products_requiring_mandatory_mark: skusIf(part.marked),
      products_requiring_country: skusIf(needs.includes("country")),
      products_requiring_gtd: skusIf(needs.includes("gtd")),
    },
    barcodes: extras.barcodes ? { upper_barcode: barcode, lower_barcode: barcode } : undefined,
  };
}

function sharedFields(account: OzonAccount, part: Part, extras: Extras): object {
  return {
    ...packingFields(account, part, extras),
    posting_number: part.id,
    parent_posting_number: part.parentId ?? "",
    order_id: part.orderKey,
    order_number: orderNumberOf(part.orderKey),
    status: statusOf(account, part),
    substatus: substatusOf(account, part),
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

export function listedPosting(account: OzonAccount, part: Part, extras: Extras): object {
  const { name, email } = buyerOf(part.orderKey);
  return {
    ...sharedFields(account, part, extras),
    addressee: { name },
    customer: { ...customerOf(part), customer_email: email },
    products: part.lines.map((line) => ({
      ...productOf(account, line.sku),
      quantity: line.quantity,
      price: { amount: decimal(line.priceMinor), currency: CURRENCY },
    })),
  };
}

export function singlePosting(account: OzonAccount, part: Part, extras: Extras): object {
  const { name, phone } = buyerOf(part.orderKey);
  const related = account.orders.partsOf(part.orderId).filter((other) => other !== part);
  return {
    ...sharedFields(account, part, extras),
    addressee: { name, phone },
    customer: customerOf(part),
    products: part.lines.map((line) => ({
      ...productOf(account, line.sku),
      quantity: line.quantity,
      price: decimal(line.priceMinor),
      currency_code: CURRENCY,
    })),
    related_postings: extras.related_postings
      ? { related_posting_numbers: related.map((other) => other.id) }
      : undefined,
  };
}
