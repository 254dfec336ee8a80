import { verdictOf } from "./stock";

test.each([
  [true, [], "confirmed"],
  [false, [], "unknown"],
  [true, ["NOT_FOUND_ERROR"], "unknown"],
  [false, ["offer_id_not_found"], "rejected"],
  [false, ["TOO_MANY_REQUESTS", "stock_too_big"], "rejected"],
  [false, ["CB_DELIVERY_ONLY_FBP"], "rejected"],
  [false, ["SIZE_REQUIRED_FOR_NOT_UNIQUE_OFFER_ID"], "rejected"],
  [false, ["sku_stock_not_change"], "confirmed"],
  [false, ["SKU_STOCK_NOT_CHANGED", "TOO_MANY_REQUESTS"], "deferred"],
  [false, ["Stock is updated too frequently"], "deferred"],
  [false, ["A_CODE_FROM_NEXT_YEAR"], "deferred"],
])("updated %s with errors %j is %s", (updated, codes, status) => {
  expect(verdictOf({ updated, errors: codes.map((code) => ({ code, message: "" })) }).status).toBe(status);
});
