import { type AccountDirectory, accountError, ignore, lenient, wireId } from "@shelfsync/ports";
import { z } from "zod";

import { namedAdSchema } from "./ad";
import { AdFinder } from "./ad-finder";
import { type Api, isDenied } from "./api";
import { FEED_UNDOES_CALLS, readFeedConfig } from "./feed-imports";
import { offerOf } from "./offer-id";

const userSchema = z.object({ id: wireId, sellerName: lenient(z.string().min(1)) });

export const readUser = (api: Api): Promise<z.infer<typeof userSchema>> =>
  api.get("/user", "user-v4", userSchema);

async function checkDelivery(api: Api): Promise<void> {
  const config = await readFeedConfig(api).catch(ignore(isDenied));
  if (api.via === "feed" && !config)
    throw accountError("no-feed-access", "Ask Marktplaats to allow feeds for this seller");
  if (api.via === "api" && config?.enabled) throw accountError("feed-enabled", FEED_UNDOES_CALLS);
}

export function createDirectory(api: Api): AccountDirectory {
  return {
    async identify() {
      const { id } = await readUser(api);
      await checkDelivery(api);
      return { sellerId: id };
    },

    locations: () => Promise.resolve([{ id: "default", name: "Marktplaats" }]),

    async *offers() {
      for await (const { items } of new AdFinder(api, namedAdSchema).pages()) {
        if (items.length === 0) continue;
        yield items.map((ad) => ({ ...offerOf(ad), title: ad.title }));
      }
    },
  };
}
