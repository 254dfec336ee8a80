// The body that creates an offer. It throws `refused` for whatever a person must put right first.
import { type Content, type NewOffer, VendorError } from "@shelfsync/ports";

import { eanOf } from "./content-fields";
import { oneLine } from "./description";
import { toEuros } from "./euros";
import { netStock } from "./offer-patch";
import { priceProblem } from "./price-rules";

const MAX_REFERENCE_LENGTH = 100;
const MAX_TITLE_LENGTH = 500;
const SECONDHAND_STATES = ["AS_NEW", "GOOD", "REASONABLE", "MODERATE"];
const COUNTRIES = ["NL", "BE"];
const OWN_SCHEDULES = ["MY_DELIVERY_PROMISE", "SHIPPING_VIA_BOL"];

export const refusal = (code: string, message: string): VendorError =>
  new VendorError("refused", code, message);

export function eanToPublish({ barcode }: Content): string {
  const ean = eanOf(barcode ?? "");
  if (ean === undefined)
    throw refusal("invalid-barcode", "A bol offer needs the product's EAN as its barcode");
  return ean;
}

export function conditionOf({ condition = "NEW" }: Content["terms"]): { category: string; state?: string } {
  if (condition === "NEW") return { category: "NEW" };
  if (SECONDHAND_STATES.includes(condition)) return { category: "SECONDHAND", state: condition };
  throw refusal("invalid-terms", `The term condition is NEW or one of ${SECONDHAND_STATES.join(", ")}`);
}

/** There is no default, as a delivery promise binds the seller. */
function fulfilmentOf({ schedule, profileId, deliveryDays, orderBy }: Content["terms"]): object {
  if (schedule !== undefined && schedule !== "BOL_DELIVERY_PROMISE") {
    if (OWN_SCHEDULES.includes(schedule)) return { method: "FBR", schedule, profileId };
    throw refusal("invalid-terms", `bol has no schedule ${schedule}`);
  }
  const [, least, most] = /^(\d{1,2})-(\d{1,2})$/.exec(deliveryDays ?? "") ?? [];
  if (least === undefined || Number(least) > Number(most))
    throw refusal("invalid-terms", "A bol offer needs the term deliveryDays, such as 1-2, or a schedule");
  if (orderBy !== undefined && !/^([01]\d|2[0-3]):[0-5]\d$/.test(orderBy))
    throw refusal("invalid-terms", "The term orderBy is a time such as 14:00");
  const deliveryPromise = {
    minimumDaysToCustomer: Number(least),
    maximumDaysToCustomer: Number(most),
    ultimateOrderTime: orderBy,
  };
  return { method: "FBR", schedule: "BOL_DELIVERY_PROMISE", deliveryPromise };
}

function countriesOf({ countries }: Content["terms"]): object[] | undefined {
  const codes = countries?.split(",").map((code) => code.trim());
  if (codes?.some((code) => !COUNTRIES.includes(code)))
    throw refusal("invalid-terms", "The term countries is NL, BE or NL,BE");
  return codes && [...new Set(codes)].map((countryCode) => ({ countryCode }));
}

export function creationOf({ sku, content, price }: NewOffer): object {
  const { economicOperatorId } = content.terms;
  const title = oneLine(content.title);
  const problem = priceProblem(price);
  if (problem) throw refusal(problem.code, problem.message);
  if (sku.length > MAX_REFERENCE_LENGTH)
    throw refusal("invalid-sku", `A bol reference has at most ${MAX_REFERENCE_LENGTH} characters`);
  if (!economicOperatorId)
    throw refusal("invalid-terms", "A bol offer needs the term economicOperatorId, or it stays offline");
  return {
    ean: eanToPublish(content),
    reference: sku,
    economicOperatorId,
    // Only a label for the portal. The title proper goes with the content.
    unknownProductTitle: title !== "" && title.length <= MAX_TITLE_LENGTH ? title : undefined,
    condition: conditionOf(content.terms),
    pricing: { bundlePrices: [{ quantity: 1, unitPrice: toEuros(price.priceMinor) }] },
    countryAvailabilities: countriesOf(content.terms),
    fulfilment: fulfilmentOf(content.terms),
    stock: netStock(0),
  };
}
