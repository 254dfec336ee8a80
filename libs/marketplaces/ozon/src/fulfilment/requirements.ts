// What Ozon wants before it packs. We can give marking codes, and the rest is for the seller to enter.
import type { ShipTerms } from "@shelfsync/domain";
import { clip, jsonInteger, lenient, type RequestStep, wireId } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, numericId } from "../api";
import type { Posting } from "../posting";
import { refused, waiting, write } from "./steps";
import { productId, type Units } from "./units";

const MARK = "mandatory_mark";
const DETAILS = {
  gtd: "a customs declaration number",
  rnpt: "a batch registration number",
  jw_uin: "a jewellery UIN",
  imei: "an IMEI",
  weight: "the weight",
} as const;

const list = <T>(item: z.ZodType<T>) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

const markSchema = z.object({ mark: z.string(), mark_type: z.string() });
const statusSchema = z.object({
  status: z.string(),
  products: list(
    z.object({
      product_id: wireId,
      exemplars: list(
        z.object({
          exemplar_id: numericId,
          marks: list(
            markSchema.extend({ check_status: lenient(z.string()), error_codes: list(z.string()) }),
          ),
        }),
      ),
    }),
  ),
});
// A set replaces all that Ozon has, so what the seller has entered goes back with it.
const exemplarsSchema = z.object({
  multi_box_qty: lenient(z.int().positive()),
  products: list(
    z.object({
      product_id: wireId,
      is_mandatory_mark_needed: lenient(z.boolean()),
      is_mandatory_mark_possible: lenient(z.boolean()),
      exemplars: list(
        z.object({
          exemplar_id: numericId,
          marks: list(markSchema),
          gtd: lenient(z.string()),
          is_gtd_absent: lenient(z.boolean()),
          rnpt: lenient(z.string()),
          is_rnpt_absent: lenient(z.boolean()),
          weight: lenient(z.number().positive()),
        }),
      ),
    }),
  ),
});

type Codes = ReadonlyMap<string, readonly string[]>;

/** The next step, or else the exemplars that bear the codes, by line. */
type Readiness = { readonly step: RequestStep } | { readonly exemplarIds: ReadonlyMap<string, string[]> };

/** A code's group separators may come back as an escape, or not at all. */
const bare = (code: string): string => code.replaceAll("\u001d", "").replaceAll(/\\u001d/gi, "");

const inPortal = (code: string, what: string): RequestStep =>
  refused(
    code,
    `Ozon needs ${what} before packing, which Shelfsync cannot know. Enter it in the portal, and ship again.`,
  );

const codesNeeded = (lineId: string, quantity = 0): RequestStep =>
  refused(
    "marking-codes-needed",
    `Give one marking code for each unit of line ${lineId}, ${quantity} in all`,
  );

export async function meetRequirements(
  api: Api,
  posting: Posting,
  units: Units,
  { markingCodes = {} }: ShipTerms,
  isPart: boolean,
): Promise<Readiness> {
  const { requirements, posting_number } = posting;
  const linesNeeding = (what: keyof typeof DETAILS | "country" | "change_country" | typeof MARK): string[] =>
    (requirements?.[`products_requiring_${what}`] ?? []).filter((lineId) => units.has(lineId));

  if (posting.available_actions?.includes("set_cutoff"))
    return { step: inPortal("cutoff-needed", "a shipping date") };
  const [stateless] = [...linesNeeding("country"), ...linesNeeding("change_country")];
  if (stateless) return { step: inPortal("country-needed", `the country of origin of line ${stateless}`) };

  const codes: Codes = new Map(Object.entries(markingCodes).filter(([, given]) => given.length > 0));
  for (const [lineId, given] of codes)
    if (new Set(given).size !== units.get(lineId) || given.length !== units.get(lineId))
      return { step: codesNeeded(lineId, units.get(lineId)) };
  const details = (Object.keys(DETAILS) as (keyof typeof DETAILS)[]).filter(
    (what) => linesNeeding(what).length > 0,
  );
  const marked = [...new Set([...linesNeeding(MARK), ...codes.keys()])];
  if (marked.length === 0 && details.length === 0) return { exemplarIds: new Map() };

  const checked = await api.post("/v5/fbs/posting/product/exemplar/status", { posting_number }, statusSchema);
  if (checked.status === "validation_in_process") return { step: CHECKING };
  const isAvailable = checked.status === "ship_available";
  const marksOf = (lineId: string) =>
    checked.products
      .filter((product) => product.product_id === lineId)
      .flatMap((product) => product.exemplars)
      .flatMap(({ exemplar_id, marks }) => marks.map((mark) => ({ ...mark, exemplar_id })))
      .filter(
        ({ mark_type, mark }) =>
          mark_type === MARK && (codes.get(lineId)?.map(bare).includes(bare(mark)) ?? true),
      );

  for (const lineId of marked.filter((each) => !codes.has(each))) {
    // Codes that were entered in the portal will do, but nothing says which of them are in a part.
    const isEntered = isAvailable || marksOf(lineId).length === units.get(lineId);
    if (isPart || !isEntered) return { step: codesNeeded(lineId, units.get(lineId)) };
  }
  if ([...codes].some(([lineId, given]) => marksOf(lineId).length < given.length))
    return { step: await giveCodes(api, posting_number, codes) };

  const marks = marked.flatMap(marksOf);
  const failed = marks.find((mark) => mark.check_status === "failed" || mark.error_codes.length > 0);
  if (failed) {
    const why = clip(failed.error_codes.join(", ") || "no reason given");
    return {
      step: refused(
        "marking-code-refused",
        `Ozon refused the marking code ${clip(bare(failed.mark))}: ${why}`,
      ),
    };
  }
  if (marks.some((mark) => mark.check_status === "processing")) return { step: CHECKING };
  // For a part, the units that stay behind may still lack their codes.
  if (!isAvailable && (!isPart || details.length > 0)) {
    const what = details.map((each) => DETAILS[each]).join(" and ") || "more details of the units";
    return { step: inPortal("details-needed", what) };
  }
  return {
    exemplarIds: new Map(marked.map((lineId) => [lineId, marksOf(lineId).map((mark) => mark.exemplar_id)])),
  };
}

const CHECKING = waiting("checking-codes", "Ozon is checking the marking codes");

async function giveCodes(api: Api, posting_number: string, codes: Codes): Promise<RequestStep> {
  // It only numbers the units, and gives the same numbers each time, so it counts as a read.
  const path = "/v6/fbs/posting/product/exemplar/create-or-get";
  const { products, multi_box_qty } = await api.post(path, { posting_number }, exemplarsSchema);
  for (const lineId of codes.keys()) {
    const product = products.find(({ product_id }) => product_id === lineId);
    if (!product?.is_mandatory_mark_needed && !product?.is_mandatory_mark_possible)
      return refused(
        "marking-codes-not-taken",
        `Ozon takes no marking codes for line ${lineId}. Ship it without them.`,
      );
  }
  return write(api, "marking-codes", "/v6/fbs/posting/product/exemplar/set", {
    posting_number,
    multi_box_qty,
    products: products.map(({ product_id, exemplars }) => {
      const given = codes.get(product_id) ?? [];
      return {
        product_id: productId(product_id),
        exemplars: exemplars.map(({ exemplar_id, marks, ...entered }, unit) => {
          const code = given[unit];
          const kept = marks.filter(
            ({ mark_type, mark }) => mark_type !== MARK || (!code && !given.map(bare).includes(bare(mark))),
          );
          const added = code ? [{ mark: code, mark_type: MARK }] : [];
          return { ...entered, exemplar_id: jsonInteger(exemplar_id), marks: [...kept, ...added] };
        }),
      };
    }),
  });
}
