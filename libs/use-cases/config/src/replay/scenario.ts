// From a group's record and one side's settings to what the simulator is given. Pure.

import type { AccountState, ProductState } from "@shelfsync/catalog";
import {
  isKnown,
  type Scenario,
  type ScenarioEvent,
  type SimulatedOrder,
  type SimulatedTarget,
} from "@shelfsync/domain";
import { partsOf, stockRulesOf } from "@shelfsync/ledger";
import { MARKETPLACES_WITH_ORDERS } from "@shelfsync/registry";
import { sortBy } from "es-toolkit";

import type { SellerSettings } from "../file/schema";
import { child } from "../tree";
import type { GroupRecord, RecordedSale } from "./record";

export interface ReplayedTarget extends SimulatedTarget {
  readonly offerId: string;
  readonly location: string;
}

/** Those whose stock is managed and known, as if each were live. The states must have these settings already. */
export function targetsOf(
  products: readonly ProductState[],
  accounts: readonly AccountState[],
  settings: SellerSettings,
): ReplayedTarget[] {
  // In the bridge's order, which settles ties between shares.
  const offers = sortBy(
    products.flatMap((product) => product.offers.map((offer) => ({ ...offer, product }))),
    ["account", "offerId"],
  );
  return offers.flatMap(({ product, ...offer }) => {
    const account = accounts.find((each) => each.account === offer.account);
    const own = child(settings.accounts, offer.account);
    if (!account || !own || offer.listing === "removed") return [];
    if ((offer.stockMode ?? account.stockMode) === "unmanaged") return [];
    const parts = partsOf(product);
    const hasFigures = (warehouses: readonly string[]): boolean =>
      parts.every(({ levels }) =>
        levels.some((level) => isKnown(level) && warehouses.includes(level.warehouse)),
      );
    return account.locations
      .filter(({ warehouses }) => warehouses.length === 0 || hasFigures(warehouses))
      .map(({ location, warehouses }) => ({
        account: offer.account,
        offerId: offer.offerId,
        location,
        sku: product.sku,
        parts: parts.map(({ sku, unitsPerItem }) => ({ sku, unitsPerItem })),
        // The settings have them by priority.
        warehouses: own.mappings
          .map(({ warehouse }) => warehouse)
          .filter((each) => warehouses.includes(each)),
        rules: stockRulesOf(account, product, offer),
        paused: offer.listing === "paused",
        delayMs: own.settleTimeSeconds * 1000,
        alwaysMirrors: !(account.marketplace in MARKETPLACES_WITH_ORDERS),
      }));
  });
}

/** An offer that has since gone to other goods, or a bundle that has other parts now, is not the one that sold. */
const keyOf = ({ account, location, offerId, parts }: ReplayedTarget | RecordedSale): string =>
  [account, location, offerId, ...parts.map(({ sku, unitsPerItem }) => `${unitsPerItem} ${sku}`).sort()].join(
    "\n",
  );

export function scenarioOf(record: GroupRecord, targets: readonly ReplayedTarget[]): Scenario {
  const indexes = new Map(targets.map((target, index) => [keyOf(target), index]));
  const orderOf = (sale: RecordedSale): SimulatedOrder => ({
    kind: "order",
    atMs: sale.placedAtMs,
    through: indexes.get(keyOf(sale)) ?? sale,
    items: sale.items,
  });
  const trade = record.sales.flatMap((sale): ScenarioEvent[] => {
    const order = orderOf(sale);
    if (sale.cancelledItems === 0) return [order];
    return [order, { kind: "cancellation", atMs: sale.lastChangedAtMs, order, items: sale.cancelledItems }];
  });
  return {
    startMs: record.fromMs,
    endMs: record.untilMs,
    opening: record.opening,
    targets,
    events: [...record.movements, ...trade].sort((a, b) => a.atMs - b.atMs),
    earlierOrders: record.earlierSales.map(orderOf),
    // The worse of the two, and the one that the bridge has to assume.
    lateWrites: "overwrites",
  };
}

/** Every offer shows all of the stock at once. So it sells what the stock allows. */
export const withoutLimits = (scenario: Scenario): Scenario => ({
  ...scenario,
  targets: scenario.targets.map((target) => ({
    ...target,
    rules: { buffer: 0, percent: 100, cap: null },
    paused: false,
    delayMs: 0,
  })),
});
