import {
  type AnyVerdict,
  asNotSent,
  clip,
  type ContentWriter,
  type Fields,
  HOUR_MS,
  lenient,
  parseReply,
  rejected,
  type Send,
  targetsOf,
  unknownOutcome,
  wireId,
  writeEach,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { DEFAULT_LANGUAGE, photosOf } from "./content-fields";
import { attributesOver, getProduct } from "./content-reader";
import { createContentTickets, LATEST_TICKET } from "./content-tickets";
import { unlessMissing } from "./faults";
import { LIMITS } from "./limits";
import { GONE, MALFORMED_ID } from "./offer-patch";
import { isOfferId, type LiveOffer, readOffers } from "./offers";

const PATH = "/retailer/content/products";
const MAX_ITEMS = 5;
/** bol keeps a process for a day at least. */
const PROCESS_KEPT_MS = 24 * HOUR_MS;

const acceptedSchema = z.object({ processStatusId: lenient(wireId), status: lenient(z.string()) });

export function createContentWriter(api: Api): ContentWriter {
  async function upload(fields: Fields, offer: LiveOffer | undefined, send: Send): Promise<AnyVerdict> {
    if (!offer) return GONE;
    const { ean } = offer;
    if (ean === undefined) return rejected("no-ean", "bol shows no EAN for this offer");
    // Content belongs to the EAN and shows for every seller, so a wrong link would rewrite another product's page.
    if (fields.barcode !== undefined && fields.barcode !== ean)
      return rejected(
        "ean-mismatch",
        `The product's barcode is ${fields.barcode}, but the offer is for ${ean}`,
      );

    const product = await getProduct(api, ean, fields.language).catch(unlessMissing).catch(asNotSent);
    const assets = photosOf(fields).map((url, index) => ({ url, labels: [index === 0 ? "FRONT" : "OTHER"] }));
    const body = {
      language: fields.language ?? DEFAULT_LANGUAGE,
      attributes: [{ id: "EAN", values: [{ value: ean }] }, ...attributesOver(fields, product)],
      ...(assets.length > 0 && { assets }),
    };
    const reply = await api.write({ method: "POST", path: PATH, body, limit: LIMITS.content }, send);
    const { processStatusId: ticket, status: code } = parseReply(acceptedSchema, reply);
    if (ticket === undefined)
      return unknownOutcome("no-process-id", "bol took the upload, and gave no process to follow");
    return { status: "pending", ticket, code: code && clip(code) };
  }

  return {
    limits: [LIMITS.content],
    maxItems: MAX_ITEMS,
    concurrency: 2,
    itemIntervalMs: 0,
    lateApplyMs: 3 * HOUR_MS,
    overdueAfterMs: 8 * HOUR_MS,
    tickets: createContentTickets(api),
    pick: (candidates) => candidates.slice(0, MAX_ITEMS),
    async write(batch, send) {
      const offers = await readOffers(api, targetsOf(batch)).catch(asNotSent);
      const verdicts = await writeEach(batch, async ({ target, fields }) =>
        isOfferId(target) ? await upload(fields, offers.get(target), send) : MALFORMED_ID,
      );
      const pending = [...verdicts.values()].find((verdict) => verdict.status === "pending");
      // The verdicts must not be lost over a note for the doctor.
      if (pending)
        await api.connection.cache.set(LATEST_TICKET, pending.ticket, PROCESS_KEPT_MS).catch(() => undefined);
      return verdicts;
    },
  };
}
