import { lenient } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, flag, type Request, resultOf } from "./api";
import { isoCurrency } from "./money";
import { LIMITS } from "./quotas";
import { type Remembered, remembered } from "./remembered";

const replySchema = resultOf(
  z.object({
    settings: lenient(z.object({ onlyDefaultPrice: flag, currency: lenient(z.string()) })),
    subscriptionLevel: lenient(z.string()),
  }),
);

const settingsSchema = z.object({
  /** Whether a shop may have prices of its own. */
  shopPrices: z.boolean(),
  currency: z.string().optional(),
  subscription: z.string(),
});
export type Settings = z.infer<typeof settingsSchema>;

export function settingsRead(api: Api): Request<Settings> {
  return {
    path: `/v2/${api.business}/settings`,
    limit: LIMITS.settings,
    schema: replySchema.transform(({ settings, subscriptionLevel = "NONE" }) => ({
      shopPrices: settings?.onlyDefaultPrice !== true,
      currency: settings?.currency && isoCurrency(settings.currency),
      subscription: subscriptionLevel,
    })),
  };
}

export const settingsOf = (api: Api): Remembered<Settings> =>
  remembered(api, "settings", settingsSchema, () => api.call(settingsRead(api)));
