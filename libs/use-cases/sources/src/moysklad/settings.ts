import { code } from "@shelfsync/catalog";
import { isCode } from "@shelfsync/import";
import { z } from "zod";

import { countSettings, seconds, sourceSettings } from "../kind";

const skuField = z.enum(["article", "code", "externalCode"]);

export const moyskladSettings = sourceSettings.extend({
  kind: z.literal("moysklad"),
  token: z
    .string()
    .regex(/^[!-~]{8,500}$/, "must have 8 to 500 characters and no spaces")
    .optional()
    .describe("An access token of a user who may see products and stock. A secret, and needed at first"),
  warehouses: z
    .record(z.string(), code.refine(isCode, "must have no outer spaces or invisible characters"))
    .optional()
    .describe(
      "The warehouse of each store, by the store's name or id. Without it, a sole store goes to `main`",
    ),
  priceType: z
    .string()
    .min(1)
    .max(255)
    .optional()
    .describe("By name or id. Needed for prices where there are several"),
  skuField: skuField.default("article").describe("The field that holds the SKU"),
  variantSkuField: skuField.optional().describe("The same for variants, if it differs"),
  ...countSettings,
  everySeconds: seconds(10, 60),
  quietAfterSeconds: seconds(1, 3600).describe("With no good read for this long, it shows in the inbox"),
  sandbox: z.boolean().default(false).describe("Calls the sandbox, and never MoySklad"),
});
export type MoyskladSettings = z.output<typeof moyskladSettings>;
