// The sandbox's side of the made-up marketplace.

import { z } from "zod";

import { commonSwitches } from "../../apps/sandbox/dist/core/account.js";
import { levelOf } from "../../apps/sandbox/dist/core/offers.js";

const error = (_call, status, message) => ({ status, body: { message } });

function answer({ offers, row }, call) {
  const locationId = row.locations[0].id;
  if (call.method === "GET") {
    const shown = [...offers.bySku.values()].map((offer) => ({
      sku: offer.sku,
      quantity: levelOf(offer, locationId).quantity,
      priceMinor: offer.priceMinor,
    }));
    return { sellerId: row.sellerId, warehouse: String(locationId), offers: shown };
  }
  const { sku, quantity, priceMinor } = call.body;
  if (quantity === undefined) offers.setPrice(offers.require(sku), priceMinor, "api");
  else offers.acceptStock(call, { sku, locationId, quantity, includesReserved: false });
  return { updated: true };
}

export const bazaar = {
  marketplace: "bazaar",
  hosts: ["api.bazaar.example"],
  switches: commonSwitches,
  newTraits: z.object({}),
  editedTraits: z.object({}),
  newSellerId: (key) => `stall-${key}`,
  issueCredentials: (sellerId) => ({ values: { token: `${sellerId}.secret` }, expiresMs: 4e12 }),
  sellerIdOf: (call) => call.headers.authorization?.split(".")[0],
  unknownSeller: (call) => error(call, 401, "Who are you?"),
  error,
  throttled: () => ({ status: 429 }),
  open: (account) => ({
    admit: () => ({
      answer: (call) => ({ status: 200, body: answer(account, call) }),
      finish: (reply) => reply,
    }),
    editOffer: () => undefined,
    describeOffer: () => ({}),
  }),
};
