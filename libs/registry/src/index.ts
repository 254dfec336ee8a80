import type { HasContent, HasOrders, Marketplace } from "@shelfsync/ports";
import { InputError } from "@shelfsync/runtime";

import * as list from "./list";

type ByName<Each> = Readonly<Record<string, Each>>;

const all: readonly Marketplace[] = Object.values(list);

const byName = <Each extends Marketplace>(marketplaces: readonly Each[]): ByName<Each> =>
  Object.fromEntries(marketplaces.map((marketplace) => [marketplace.name, marketplace]));

export const MARKETPLACES = byName(all);

export const MARKETPLACE_NAMES = Object.keys(MARKETPLACES);

export const MARKETPLACES_WITH_ORDERS = byName(
  all.filter((marketplace): marketplace is Marketplace & HasOrders => "orderFeed" in marketplace),
);

export const MARKETPLACES_WITH_CONTENT = byName(
  all.filter((marketplace): marketplace is Marketplace & HasContent => "contentWriter" in marketplace),
);

export function marketplaceNamed(name: string): Marketplace {
  const marketplace = all.find((each) => each.name === name);
  if (!marketplace)
    throw new InputError(`There is no marketplace ${name}. Choose from ${MARKETPLACE_NAMES.join(", ")}.`);
  return marketplace;
}
