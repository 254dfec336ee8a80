// A listing's fulfilment channels. Only `DEFAULT` is ours: the others are FBA and the seller's supply sources.
import { rejected, type Verdict } from "@shelfsync/ports";

import { type Entry, isUnreadable, type Listing, UNREADABLE } from "./listings";
import { type Patch, patch } from "./submit";

export const AVAILABILITY = "fulfillment_availability";
const OURS = "DEFAULT";

const isFba = (code: string): boolean => code.startsWith("AMAZON_");

/** As it was last sent. */
const sentEntry = ({ attributes }: Listing, code: string): Entry | undefined =>
  attributes[AVAILABILITY]?.find((entry) => entry.fulfillment_channel_code === code);

const liveEntry = (
  { fulfillmentAvailability }: Listing,
  code: string,
): { quantity?: number | null } | undefined =>
  fulfillmentAvailability.items.find((entry) => entry.fulfillmentChannelCode === code);

function otherCodes({ fulfillmentAvailability, attributes }: Listing): string[] {
  const codes = new Set([
    ...fulfillmentAvailability.items.map((entry) => entry.fulfillmentChannelCode),
    ...(attributes[AVAILABILITY] ?? []).map((entry) => entry.fulfillment_channel_code),
  ]);
  return [...codes].filter((code): code is string => typeof code === "string" && code !== OURS);
}

const inDoubt = (listing: Listing): boolean =>
  listing.fulfillmentAvailability.unreadable.length > 0 || isUnreadable(listing, AVAILABILITY);

/** Amazon shows only its own channel, while a quantity of ours may stand behind it until FBA runs out. */
const isBehindFba = (listing: Listing): boolean =>
  !liveEntry(listing, OURS) &&
  listing.fulfillmentAvailability.items.some((entry) => isFba(entry.fulfillmentChannelCode));

export function sentQuantity(listing: Listing): number | undefined {
  const quantity = sentEntry(listing, OURS)?.quantity;
  return Number.isSafeInteger(quantity) ? Number(quantity) : undefined;
}

export const lacksOurChannel = (listing: Listing): boolean =>
  !inDoubt(listing) &&
  !liveEntry(listing, OURS) &&
  !sentEntry(listing, OURS) &&
  otherCodes(listing).length > 0;

export const isAlwaysAvailable = (listing: Listing): boolean =>
  sentEntry(listing, OURS)?.is_inventory_available === true;

/** What buyers can order from us. Undefined if Amazon does not say. */
export function liveQuantity(listing: Listing): number | undefined {
  const quantity = liveEntry(listing, OURS)?.quantity;
  if (typeof quantity === "number") return quantity;
  if (inDoubt(listing)) return undefined;
  if (isBehindFba(listing)) return sentQuantity(listing);
  // The figure is optional. Its absence means zero only if Amazon also says that nothing can be bought.
  if (listing.summaries[0]?.status?.includes("BUYABLE") === false) return 0;
  // Another channel can keep the listing buyable, so there a zero that was sent and is not contradicted stands.
  return otherCodes(listing).length > 0 && sentQuantity(listing) === 0 ? 0 : undefined;
}

/** Why this quantity must not be sent, if it must not. A zero may always go where there is anything to zero. */
export function obstacle(listing: Listing, quantity: number): Verdict | undefined {
  if (inDoubt(listing))
    return quantity === 0 && (liveEntry(listing, OURS) ?? sentEntry(listing, OURS)) ? undefined : UNREADABLE;
  const lacking = lacksOurChannel(listing);
  if (lacking && !otherCodes(listing).some(isFba))
    return rejected("supply-sources", "This SKU is stocked by supply source, which Shelfsync does not set");
  if (lacking || (isBehindFba(listing) && quantity > (sentQuantity(listing) ?? 0)))
    return rejected(
      "fulfilled-by-amazon",
      "Amazon ships this SKU, and a quantity could hand that back to the seller",
    );
  return undefined;
}

export function quantityPatch(listing: Listing, quantity: number): Patch {
  const { is_inventory_available: unlimited, ...kept } = sentEntry(listing, OURS) ?? {};
  const ours = { fulfillment_channel_code: OURS, quantity };
  const shown = listing.fulfillmentAvailability.items;
  // The copy in `attributes` can be stale, and restating an FBA channel that is gone would bring it back.
  const others = otherCodes(listing).filter(
    (code) => !isFba(code) || shown.length === 0 || liveEntry(listing, code) !== undefined,
  );
  // A merge keeps the handling time and leaves other channels alone. But it cannot drop "always available",
  // which rules a quantity out, and beside FBA only a replace of every entry is known to work.
  if (typeof unlimited !== "boolean" && !others.some(isFba)) return patch("merge", AVAILABILITY, [ours]);
  const restated = others.map((code): Entry => {
    if (isFba(code)) return { fulfillment_channel_code: code };
    // The figure last sent would put a supply source's sold units back on sale.
    const live = liveEntry(listing, code)?.quantity;
    return {
      ...sentEntry(listing, code),
      fulfillment_channel_code: code,
      ...(typeof live === "number" && { quantity: live }),
    };
  });
  return patch("replace", AVAILABILITY, [{ ...kept, ...ours }, ...restated]);
}
