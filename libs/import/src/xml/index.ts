export { readCommerceMl, type Item, type PriceType } from "./commerceml";
export * from "./commerceml-rules";
export { NEGATIVE_STOCK, withValue, ZERO_PRICE, type Stamp, type Texts, type Warn } from "./values";
