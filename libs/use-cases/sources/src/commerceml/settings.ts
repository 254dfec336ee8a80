import { isCode } from "@shelfsync/import";
import { z } from "zod";

import { countSettings, sourceSettings } from "../kind";

const code = z.string().refine(isCode, "must have 1 to 200 characters, with no outer spaces");
const ZONES = new Set([...Intl.supportedValuesOf("timeZone"), "UTC"]);

export const commerceMlSettings = sourceSettings.extend({
  kind: z.literal("commerceml"),
  priceType: code.optional().describe("Its name or Ид. Needed where 1C sends several, or one without VAT"),
  warehouses: z
    .record(code, code)
    .optional()
    .describe(
      "From 1C's name or Ид to the warehouse here. Others are then left out. By default each keeps its name",
    ),
  totalIn: code.optional().describe("Puts each offer's total in this one warehouse instead"),
  timeZone: z
    .string()
    .refine((zone) => ZONES.has(zone), "must be a zone such as Asia/Novosibirsk")
    .default("Europe/Moscow")
    .describe("Of 1C's clock, as its dates seldom name one"),
  ...countSettings,
});
export type Settings = z.output<typeof commerceMlSettings>;
