// What seldom changes in a MoySklad account. It is read before each full read.

import { readTenant } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { InputError } from "@shelfsync/runtime";
import { z } from "zod";

import type { SourceKey } from "../kind";
import { readCurrencies, readPriceTypes, readStores, type Named } from "./calls";
import type { Client } from "./client";
import { findOne, mapStores, namesOf } from "./rules";
import type { MoyskladSettings } from "./settings";

export const company = z.object({
  warehouses: z.record(z.string(), z.string()),
  pricing: z
    .object({ typeId: z.string(), currency: z.string(), currencyIds: z.array(z.string()) })
    .nullable(),
  notes: z.array(z.string()),
});
export type Company = z.infer<typeof company>;

/** What `former` has chosen stays chosen, though it is renamed or others are added. */
export async function readCompany(
  { database }: Context,
  client: Client,
  { tenantId, settings }: SourceKey & { settings: MoyskladSettings },
  former?: Company,
): Promise<Company> {
  const stores = await readStores(client);
  const warehouses = former?.warehouses ?? mapStores(stores, settings.warehouses);
  if (Object.keys(warehouses).length === 0)
    throw new InputError(`\`warehouses\` names none of the stores ${namesOf(stores)}.`);
  const unread = stores.filter(({ id }) => !(id in warehouses));
  const notes = unread.length > 0 ? [`Stock in ${namesOf(unread)} is not read.`] : [];

  const types = await readPriceTypes(client);
  const typeId = former
    ? types.find(({ id, name }) => id === former.pricing?.typeId || name === settings.priceType)?.id
    : choosePriceType(types, settings.priceType);
  if (typeId === undefined) {
    notes.push(`No prices are taken: choose a \`priceType\` from ${namesOf(types)}.`);
    return { warehouses, pricing: null, notes };
  }
  const { currency } = await readTenant(database, tenantId);
  const currencyIds = (await readCurrencies(client)).flatMap(({ id, isoCode }) =>
    isoCode === currency ? id : [],
  );
  return { warehouses, pricing: { typeId, currency, currencyIds }, notes };
}

function choosePriceType(types: readonly Named[], wanted: string | undefined): string | undefined {
  if (wanted !== undefined) return findOne("price type", types, wanted);
  return types.length === 1 ? types[0]?.id : undefined;
}
