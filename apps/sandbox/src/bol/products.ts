// bol's catalogue. Content belongs to an EAN and a language, and not to an offer.
import { z } from "zod";

import { ok } from "../core/call";
import type { Offer } from "../core/offers";
import type { Table } from "../core/store";
import { SECOND_MS } from "../core/time";
import type { Attribute, BolAccount } from "./settings";
import { notFound, parse, type Route } from "./wire";

export const language = z.enum(["nl", "nl-BE", "fr", "fr-BE"]);
type Value = Attribute["values"][number];

interface Product {
  readonly attributes: Attribute[];
  readonly photos: string[];
}

const SIZES = ["Length", "Width", "Height"];
const MILLIMETRES = new Map([
  ["unece.unit.MMT", 1],
  ["unece.unit.CMT", 10],
  ["unece.unit.MTR", 1000],
]);
const GRAMS = ["unece.unit.GRM", "unece.unit.KGM"];
const FOREIGN_TAG = /<(?!\/?(b|br|h3|li|ol|ul|p|strong)\s*\/?>)/i;

/** The `subStatus` with which bol's own checks decline the attribute, if they do. */
export function faultOf({ id, values }: Attribute): string | undefined {
  const { value = "", unitId = "" } = values[0] ?? {};
  if (id === "Name" && value.length > 250) return "VALIDATION_FAILED_INVALID_TEXT";
  if (id === "Description" && FOREIGN_TAG.test(value)) return "VALIDATION_FAILED_INVALID_TEXT";
  if (id === "GPC Code" && !/^\d{8}$/.test(value)) return "VALIDATION_FAILED_INVALID_GPC_CODE";
  if (id !== "Weight" && !SIZES.includes(id)) return undefined;
  if (!/^\d+(\.\d+)?$/.test(value)) return "VALIDATION_FAILED_INVALID_NUMBER";
  const fits = id === "Weight" ? GRAMS.includes(unitId) : MILLIMETRES.has(unitId);
  return fits ? undefined : "VALIDATION_FAILED_INVALID_UNIT";
}

function inMillimetres(given: Value): Value {
  const factor = MILLIMETRES.get(given.unitId ?? "");
  if (factor === undefined) return given;
  return { value: String(Number((Number(given.value) * factor).toFixed(6))), unitId: "unece.unit.MMT" };
}

export class Products {
  private readonly table: Table<Product>;

  constructor(private readonly account: BolAccount) {
    this.table = account.table("products");
  }

  get(ean: string, tag = "nl"): Product {
    const fallback = this.table.rows.get(`${ean}/${tag.slice(0, 2)}`);
    return this.table.rows.get(`${ean}/${tag}`) ?? fallback ?? { attributes: [], photos: [] };
  }

  text(ean: string, id: string, tag = "nl"): string | undefined {
    return this.get(ean, tag).attributes.find((each) => each.id === id)?.values[0]?.value;
  }

  /** Attributes that are not named stay. */
  update(ean: string, tag: string, attributes: Attribute[], photos: string[] = []): void {
    const before = this.get(ean, tag);
    const stored = attributes.map(({ id, values }) => ({ id, values: values.map(inMillimetres) }));
    this.table.put(`${ean}/${tag}`, {
      attributes: [...new Map([...before.attributes, ...stored].map((each) => [each.id, each])).values()],
      photos: [...new Set([...photos, ...before.photos])],
    });
  }

  rename(offer: Offer, title: string): void {
    this.update(offer.barcode, "nl", [{ id: "Name", values: [{ value: title }] }]);
  }

  route(): Route {
    return {
      route: "GET /retailer/content/catalog-products/*",
      rule: { name: "catalog", count: 20, perMs: SECOND_MS },
      run: (call, ean) => {
        // HTTP clients send "*" of their own accord.
        const tag = parse(language, (call.headers["accept-language"] ?? "*").replace("*", "nl"));
        if (!this.account.offers.byBarcode.has(ean)) throw notFound(`Product ${ean}`);
        const brand = this.text(ean, "Brand", tag);
        // Three attributes come back elsewhere, or under another name, than they were sent.
        const attributes = this.get(ean, tag)
          .attributes.filter(({ id }) => id !== "Brand" && id !== "GPC Code")
          .map(({ id, values }) => ({ id: id === "Name" ? "Title" : id, values }));
        return ok({
          published: true,
          gpc: { chunkId: this.text(ean, "GPC Code", tag) ?? "30000000" },
          attributes,
          parties: brand === undefined ? [] : [{ name: brand, type: "Brand", role: "BRAND" }],
        });
      },
    };
  }
}
