import { z } from "zod";

import { code, slug } from "../fields";
import { listing } from "./listing";

const key = z.strictObject({ account: slug, kind: z.enum(["tag", "brand"]), name: code });
/** Null follows the account's. */
const fields = listing.pick({ stockBuffer: true, stockPercent: true, stockCap: true, markupPercent: true });

export const productRuleTable = {
  table: "catalog.product_rules",
  noun: "rules for a tag or a brand",
  key,
  row: z.object({ ...key.shape, ...fields.shape }),
  item: key.extend(fields.partial().shape),
};
