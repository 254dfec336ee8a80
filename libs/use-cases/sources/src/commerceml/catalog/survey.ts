// The first pass over a file shows that it is whole, and learns its names. It changes nothing in the catalog.

import { createHash } from "node:crypto";

import type { Context } from "@shelfsync/context";
import { readCommerceMl, type Item, type Stamp } from "@shelfsync/import";
import { InputError } from "@shelfsync/runtime";

import type { SourceKey } from "../../kind";
import type { SentFile } from "../uploads/open";
import { readNames, replaceNames, saveItems, type Name } from "./item-queries";

const MAX_ITEMS = 1_000_000;
const MAX_NAMES = 500;
const [BATCH_ITEMS, BATCH_CHARACTERS] = [400, 2e6];

export interface Survey {
  readonly stamp?: Stamp;
  readonly digest: string;
  readonly hasPrices: boolean;
  readonly items: number;
  /** With those of earlier files. */
  readonly names: readonly Name[];
}

/** No batch has an Ид twice. */
export async function* inBatches(items: AsyncIterable<Item>): AsyncGenerator<Item[]> {
  let batch = new Map<string, Item>();
  let characters = 0;
  for await (const item of items) {
    if (batch.size >= BATCH_ITEMS || characters > BATCH_CHARACTERS || batch.has(item.id)) {
      yield [...batch.values()];
      [batch, characters] = [new Map<string, Item>(), 0];
    }
    batch.set(item.id, item);
    characters += Object.values<string>(item.texts).join("").length;
  }
  if (batch.size > 0) yield [...batch.values()];
}

export async function surveyFile(
  { database, signal }: Context,
  key: SourceKey,
  file: SentFile,
): Promise<Survey> {
  const hash = createHash("sha256");
  const [declared, used] = [new Map<string, Name>(), new Map<string, Name>()];
  const keyOf = ({ kind, id }: Name): string => `${kind} ${id}`;
  const checkNames = (names: number): void => {
    if (names > MAX_NAMES)
      throw new InputError(`There are more than ${MAX_NAMES} warehouses and price types.`);
  };
  const use = (kind: Name["kind"], id: string): unknown => used.set(`${kind} ${id}`, { kind, id, name: id });
  let stamp: Stamp | undefined;
  let items = 0;

  async function* hashed(): AsyncGenerator<Buffer> {
    for await (const bytes of file.read()) {
      signal.throwIfAborted();
      hash.update(bytes);
      yield bytes;
    }
  }
  async function* described(): AsyncGenerator<Item> {
    for await (const part of readCommerceMl(hashed())) {
      if (part.kind === "file") stamp = part.stamp;
      else if (!("line" in part)) declared.set(keyOf(part), part);
      else {
        if (++items > MAX_ITEMS) throw new InputError(`The file has more than ${MAX_ITEMS} items.`);
        for (const { typeId = "" } of part.prices) use("price-type", typeId);
        for (const id of part.stock.keys()) use("warehouse", id);
        if (part.id && (part.article !== undefined || part.isDeleted || Object.keys(part.texts).length > 0))
          yield part;
      }
      checkNames(Math.max(declared.size, used.size));
    }
  }
  for await (const batch of inBatches(described())) await saveItems(database, key, batch);

  // A file that lists price types lists all that 1C now sends.
  const isType = ({ kind }: Name): boolean => kind === "price-type";
  const kept = (await readNames(database, key)).filter(
    (name) => !isType(name) || !declared.values().some(isType),
  );
  const names = new Map([...used, ...kept.map((name) => [keyOf(name), name] as const), ...declared]);
  checkNames(names.size);
  await replaceNames(database, key, [...names.values()]);
  return {
    stamp,
    items,
    digest: hash.digest("hex"),
    hasPrices: used.values().some(isType),
    names: await readNames(database, key),
  };
}
