import { isNumericId, type StockTarget, type Verdict } from "@shelfsync/ports";

import { rejectOfferId } from "./offer-id";

export function rejectMalformed({ offerId, location }: StockTarget): Verdict | undefined {
  const rejection = rejectOfferId(offerId);
  if (rejection) return rejection;
  if (!isNumericId(location)) {
    return {
      status: "rejected",
      code: "invalid-location",
      message: "An Ozon warehouse id is a whole number",
    };
  }
  return undefined;
}
