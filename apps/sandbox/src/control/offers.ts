import type { FastifyInstance } from "fastify";
import { z } from "zod";

import { ControlError } from "../core/control-error";
import { levelOf, newOffer, type Offer, totalOf } from "../core/offers";
import type { Seller, World } from "../core/world";

const DEFAULT_PRICE_MINOR = 100_000;

const commonFields = {
  sku: z.string().min(1),
  quantity: z.int().nonnegative().optional(),
  priceMinor: z.int().positive().optional(),
  location: z.union([z.string(), z.int()]).optional(),
  archived: z.boolean().optional(),
  refuseStock: z.string().nullish(),
  refusePrice: z.string().nullish(),
};
type CommonFields = z.infer<z.ZodObject<typeof commonFields>>;

// Loose, because the other fields are traits, which the marketplace's own schema checks strictly.
const newOffers = z.strictObject({
  account: z.string(),
  offers: z.array(z.looseObject({ ...commonFields, barcode: z.string().min(1).optional() })),
});
const offerEdit = z.looseObject({
  ...commonFields,
  account: z.string(),
  releaseQuarantine: z.boolean().optional(),
});
const offerQuery = z.strictObject({ account: z.string().optional(), sku: z.string().optional() });

const traitsIn = (fields: object): object =>
  Object.fromEntries(Object.entries(fields).filter(([name]) => !Object.hasOwn(commonFields, name)));

function describe({ account: { row }, shop }: Seller, offer: Offer): object {
  const { sku, priceMinor, archived, refuseStock, refusePrice, quarantinedPriceMinor } = offer;
  return {
    marketplace: row.marketplace,
    account: row.name,
    sku,
    quantity: archived ? 0 : totalOf(offer, "quantity"),
    priceMinor,
    locations: row.locations.map(({ id, name }) => {
      const { quantity, reserved } = levelOf(offer, id);
      return { id: String(id), name, quantity, reserved };
    }),
    archived,
    refuseStock,
    refusePrice,
    quarantinedPriceMinor,
    ...shop.describeOffer(offer),
  };
}

function edit(
  { account, shop }: Seller,
  offer: Offer,
  locationId: number,
  fields: CommonFields,
  traits: object,
): void {
  if (fields.refuseStock !== undefined) offer.refuseStock = fields.refuseStock ?? undefined;
  if (fields.refusePrice !== undefined) offer.refusePrice = fields.refusePrice ?? undefined;
  account.offers.save(offer);
  shop.editOffer(offer, { ...traits, priceMinor: fields.priceMinor, archived: fields.archived });
  if (fields.quantity !== undefined) account.offers.setQuantity(offer, locationId, fields.quantity, "portal");
}

function addOffers(seller: Seller, inputs: z.infer<typeof newOffers>["offers"]): Offer[] {
  const { account, simulator } = seller;
  const seen = new Set<string>();
  // All are checked before any is added.
  const checked = inputs.map(({ barcode, ...fields }) => {
    if (seen.has(fields.sku) || account.offers.bySku.has(fields.sku)) {
      throw new ControlError(409, `${account.row.name} would have two offers ${fields.sku}`);
    }
    seen.add(fields.sku);
    const traits = simulator.newTraits.parse(traitsIn(fields));
    return { barcode, fields, traits, locationId: account.location(fields.location).id };
  });
  return checked.map(({ barcode, fields, traits, locationId }) => {
    const offer = newOffer(account.nextKey(), fields.sku, fields.priceMinor ?? DEFAULT_PRICE_MINOR, barcode);
    edit(seller, offer, locationId, fields, traits);
    return offer;
  });
}

export function controlOffers(app: FastifyInstance, world: World): void {
  app.post("/offers", (request) => {
    const { account, offers } = newOffers.parse(request.body);
    const seller = world.seller(account);
    return addOffers(seller, offers).map((offer) => describe(seller, offer));
  });

  app.get("/offers", (request) => {
    const { account, sku } = offerQuery.parse(request.query);
    return world.sellers(account).flatMap((seller) => {
      const { bySku } = seller.account.offers;
      const offers = sku === undefined ? [...bySku.values()] : [bySku.get(sku)];
      return offers.flatMap((offer) => (offer ? [describe(seller, offer)] : []));
    });
  });

  app.patch("/offers", (request) => {
    const { account, releaseQuarantine, ...fields } = offerEdit.parse(request.body);
    const seller = world.seller(account);
    const offer = seller.account.offers.require(fields.sku);
    const traits = seller.simulator.editedTraits.parse(traitsIn(fields));
    const locationId = seller.account.location(fields.location).id;
    if (releaseQuarantine) seller.shop.releaseQuarantine?.(offer);
    edit(seller, offer, locationId, fields, traits);
    return describe(seller, offer);
  });
}
