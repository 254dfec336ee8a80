// Rules for a tag or a brand. They come between an account's rules and a listing's own.

import type { Decimal } from "./price";

/** What a rule can single a product out by. Both are compared exactly. */
export interface ProductLabels {
  readonly tags: readonly string[];
  readonly brand: string | null;
}

/** A null field follows the account's. */
export interface ProductRule {
  readonly kind: "tag" | "brand";
  readonly name: string;
  readonly stockBuffer: number | null;
  readonly stockPercent: number | null;
  readonly stockCap: number | null;
  /** Takes the place of the band, with its fixed amount. */
  readonly markupPercent: Decimal | null;
}

type Field = Exclude<keyof ProductRule, "kind" | "name">;

/** For each field that some rule sets for a product, the rule that decides it. */
export type ProductOverrides = { readonly [Each in Field]?: ProductRule };

/** 1 where the higher value is the more careful one. */
const CAREFUL_SIGN: Record<Field, 1 | -1> = {
  stockBuffer: 1,
  stockPercent: -1,
  stockCap: -1,
  markupPercent: 1,
};
const FIELDS = Object.keys(CAREFUL_SIGN) as Field[];

/** Field by field: the most careful among the product's tags, or else its brand's. No order matters. */
export function productOverrides(product: ProductLabels, rules: readonly ProductRule[]): ProductOverrides {
  const overrides: { [Each in Field]?: ProductRule } = {};
  for (const rule of rules) {
    if (!(rule.kind === "tag" ? product.tags.includes(rule.name) : product.brand === rule.name)) continue;
    for (const field of FIELDS) {
      const rival = overrides[field];
      if (rule[field] !== null && (!rival || outranks(rule, rival, field))) overrides[field] = rule;
    }
  }
  return overrides;
}

function outranks(rule: ProductRule, rival: ProductRule, field: Field): boolean {
  if (rule.kind !== rival.kind) return rule.kind === "tag";
  const lead = CAREFUL_SIGN[field] * (Number(rule[field]) - Number(rival[field]));
  return lead === 0 ? rule.name < rival.name : lead > 0;
}
