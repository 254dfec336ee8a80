// Reading prices back, and writing them.
import type { ShownPrice } from "@shelfsync/domain";
import {
  asNotSent,
  isQuantity,
  mapDefined,
  planWrites,
  type PriceReader,
  type PriceWrite,
  type PriceWriter,
  type Send,
  targetsOf,
  type Verdict,
  writeEach,
} from "@shelfsync/ports";

import type { Api } from "./api";
import {
  BAD_QUANTITY,
  createPatchOffer,
  GONE,
  MALFORMED_ID,
  netStock,
  OFFER_WRITER,
  type Patch,
} from "./offer-patch";
import {
  IDS_PER_CALL,
  isFulfilledByBol,
  isOfferId,
  type LiveOffer,
  readOffers,
  sellable,
  toEuros,
} from "./offers";
import { priceOfTiers, priceProblem, priceRules, tiersOf } from "./price-rules";

export function createPriceReader(api: Api): PriceReader {
  return {
    maxItems: IDS_PER_CALL,
    read: async (targets) =>
      mapDefined(await readOffers(api, targets), ({ pricing }) => {
        const live = priceOfTiers(pricing?.bundlePrices ?? []);
        return live && { ...live, mixed: false };
      }),
    // bol applies any price, and takes the offer off sale if it objects. The stock reader reports that.
    quarantined: () => Promise.resolve(new Set()),
  };
}

const UNREADABLE_TIERS: Verdict = {
  status: "deferred",
  code: "unreadable-prices",
  message: "bol's present prices cannot be read, and a write could erase the volume prices",
  retryInMs: 600_000,
};

const UNREADABLE_STOCK: Verdict = {
  status: "deferred",
  code: "unreadable-stock",
  message: "bol's present stock cannot be read, and a write could put sold units back on sale",
  retryInMs: 600_000,
};

function rejectUnsendable(write: PriceWrite): Verdict | undefined {
  if (!isOfferId(write.target)) return MALFORMED_ID;
  if (!isQuantity(write.stock ?? 0)) return BAD_QUANTITY;
  const problem = priceProblem(write);
  return problem && { status: "rejected", ...problem };
}

/** Any update may make bol forget the orders that it was subtracting, and so put sold units back on sale. */
function stockAlong(write: PriceWrite, live: LiveOffer): Patch["stock"] {
  if (isFulfilledByBol(live)) return undefined;
  if (write.stock !== undefined) return netStock(write.stock);
  // The stock is not ours, so all we do is pin what is left of it.
  const { stock } = live;
  if (!stock?.managedByRetailer || sellable(stock) === stock.amount) return undefined;
  return { amount: sellable(stock), managedByRetailer: true };
}

/** Whether `stockAlong` can tell what a write would do to the stock. */
function knowsStock(write: PriceWrite, live: LiveOffer): boolean {
  const { stock } = live;
  if (write.stock !== undefined || isFulfilledByBol(live)) return true;
  return stock !== undefined && (stock.managedByRetailer !== undefined || sellable(stock) === stock.amount);
}

function judgeOffer(write: PriceWrite, live: LiveOffer | undefined): Verdict | undefined {
  if (!live) return GONE;
  if (!live.pricing) return UNREADABLE_TIERS;
  return knowsStock(write, live) ? undefined : UNREADABLE_STOCK;
}

export function createPriceWriter(api: Api): PriceWriter {
  const patchOffer = createPatchOffer(api);

  async function writeOne(
    write: PriceWrite,
    live: LiveOffer,
    planned: ShownPrice,
    send: Send,
  ): Promise<Verdict> {
    const tiers = tiersOf(planned);
    const bundlePrices = tiers.map(({ quantity, priceMinor }) => ({
      quantity,
      unitPrice: toEuros(priceMinor),
    }));
    const patch = { pricing: { bundlePrices }, stock: stockAlong(write, live) };
    const verdict = await patchOffer(write.target, patch, send);
    const dropped = verdict.status === "confirmed" && tiers.length < (live.pricing?.bundlePrices.length ?? 0);
    return dropped ? { status: "confirmed", code: "volume-prices-dropped" } : verdict;
  }

  return {
    ...OFFER_WRITER,
    coupled: true,
    writesPerHour: null,
    // The writer's limit counts whole batches.
    callsPerBatch: 1,
    async write(batch, send) {
      const sendable = batch.filter((write) => !rejectUnsendable(write));
      const offers = await readOffers(api, targetsOf(sendable)).catch(asNotSent);
      const refusalOf = (write: PriceWrite): Verdict | undefined =>
        rejectUnsendable(write) ?? judgeOffer(write, offers.get(write.target));
      const accepted = batch.filter((write) => !refusalOf(write));
      const plans = await planWrites(api.connection.priceMemory, priceRules.keep, accepted, (target) =>
        priceOfTiers(offers.get(target)?.pricing?.bundlePrices ?? []),
      );
      return writeEach(batch, async (write) => {
        const [live, planned] = [offers.get(write.target), plans.get(write.target)];
        return live && planned ? await writeOne(write, live, planned, send) : (refusalOf(write) ?? GONE);
      });
    },
  };
}
