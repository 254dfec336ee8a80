// Schemas are large, so the cache holds each once under its checksum, and a small entry says which is current.
import { createHash } from "node:crypto";

import {
  asNotSent,
  DAY_MS,
  hasStatus,
  MINUTE_MS,
  readCache,
  refusedError,
  unknownError,
} from "@shelfsync/ports";
import { LRUCache } from "lru-cache";
import { z } from "zod";

import type { Api } from "./api";
import { transfer } from "./files";
import { LIMITS } from "./limits";
import type { Attributes } from "./listings";
import { compileSchema, type ProductSchema } from "./schema-check";
import type { Store } from "./stores";

export const PRODUCT_TYPES = "/definitions/2020-09-01/productTypes";
const MAX_COMPILED = 20;
/** A schema that refuses a listing is fetched again first, unless it is younger than this. */
const FRESH_MS = 10 * MINUTE_MS;

export interface SchemaName {
  readonly productType: string;
  readonly store: Store;
  /** What a new listing must have. Without it, attributes are checked singly. */
  readonly requirements?: "LISTING" | "LISTING_OFFER_ONLY";
}

const definitionSchema = z.object({
  schema: z.object({ link: z.object({ resource: z.string() }), checksum: z.string() }),
});

export type Definition = z.infer<typeof definitionSchema>["schema"];

const keyOf = ({ productType, store, requirements }: SchemaName): string =>
  `product-type/${store.id}/${requirements ?? "any"}/${productType}`;

/** With the seller's id, the schema lists the seller's shipping templates. */
export async function fetchDefinition(api: Api, name: SchemaName): Promise<Definition> {
  const query = {
    sellerId: api.sellerId,
    marketplaceIds: name.store.id,
    requirements: name.requirements ?? "LISTING",
    requirementsEnforced: name.requirements ? "ENFORCED" : "NOT_ENFORCED",
  };
  const path = `${PRODUCT_TYPES}/${encodeURIComponent(name.productType)}`;
  return (await api.get(path, [LIMITS.definition], definitionSchema, query)).schema;
}

export async function downloadSchema(api: Api, { link, checksum }: Definition): Promise<string> {
  const { bytes, text } = await transfer(api, link.resource);
  if (createHash("md5").update(bytes).digest("base64") !== checksum)
    throw unknownError("bad-checksum", "A product type schema does not match its checksum");
  return text;
}

export class ProductTypes {
  private readonly compiled = new LRUCache<string, ProductSchema>({ max: MAX_COMPILED });
  private readonly fetching = new Map<string, Promise<ProductSchema>>();

  constructor(private readonly api: Api) {}

  /** Builds attributes that the schema allows, or throws `refused` with what it does not. */
  async build(name: SchemaName, make: (schema: ProductSchema) => Attributes): Promise<Attributes> {
    let schema = (await this.cached(name)) ?? (await this.fetchOnce(name));
    if (schema.check(make(schema)) && !(await this.api.connection.cache.get(`fresh/${keyOf(name)}`)))
      schema = await this.fetchOnce(name);
    const attributes = make(schema);
    const problem = schema.check(attributes);
    if (problem) throw refusedError("schema", `${name.productType}: ${problem}`);
    return attributes;
  }

  /** Amazon refused what this schema allowed, so it may be out of date. */
  forget(name: SchemaName): Promise<void> {
    return this.api.connection.cache.set(keyOf(name), null, 0);
  }

  private async cached(name: SchemaName): Promise<ProductSchema | undefined> {
    const checksum = await readCache(this.api.connection, keyOf(name), z.string());
    return checksum === undefined ? undefined : this.withChecksum(checksum);
  }

  private async withChecksum(checksum: string): Promise<ProductSchema | undefined> {
    const known = this.compiled.get(checksum);
    if (known) return known;
    const text = await readCache(this.api.connection, `schema/${checksum}`, z.string());
    return text === undefined ? undefined : this.compile(checksum, text);
  }

  private compile(checksum: string, text: string): ProductSchema {
    const schema = this.compiled.get(checksum) ?? compileSchema(text);
    this.compiled.set(checksum, schema);
    return schema;
  }

  private fetchOnce(name: SchemaName): Promise<ProductSchema> {
    const key = keyOf(name);
    const fetched =
      this.fetching.get(key) ??
      this.fetch(name)
        .catch((error: unknown) => {
          if (!hasStatus(error, 400, 404)) return asNotSent(error);
          throw refusedError(error.code, `Amazon has no product type ${name.productType} in this store`);
        })
        .finally(() => this.fetching.delete(key));
    this.fetching.set(key, fetched);
    return fetched;
  }

  private async fetch(name: SchemaName): Promise<ProductSchema> {
    const { api } = this;
    const { cache } = api.connection;
    const definition = await fetchDefinition(api, name);
    const { checksum } = definition;
    let schema = await this.withChecksum(checksum);
    if (!schema) {
      const text = await downloadSchema(api, definition);
      schema = this.compile(checksum, text);
      await cache.set(`schema/${checksum}`, text, 30 * DAY_MS);
    }
    await cache.set(keyOf(name), checksum, DAY_MS);
    await cache.set(`fresh/${keyOf(name)}`, true, FRESH_MS);
    return schema;
  }
}
