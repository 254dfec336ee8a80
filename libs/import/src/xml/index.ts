export { readCommerceMl, type Item, type PriceType } from "./commerceml";
export * from "./commerceml-rules";
export { withValue, type Stamp, type Texts, type Warn } from "./values";
