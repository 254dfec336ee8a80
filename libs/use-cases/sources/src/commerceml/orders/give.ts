// 1C is given an order, and each change to it, until it confirms that.

import {
  databaseNow,
  readOrderEventRange,
  readTenant,
  retryingDeadlocks,
  saveBookings,
  takeOrderTurn,
  type Database,
} from "@shelfsync/catalog";
import { count } from "@shelfsync/import";

import type { SourceKey } from "../../kind";
import type { Settings } from "../settings";
import { handOutOrders, lockOrders, noteChangedOrders, takeConfirmedOrders } from "./queries";
import { ordersXml } from "./xml";

const ORDERS_PER_QUERY = 500;

export async function giveOrders(
  database: Database,
  key: SourceKey,
  { timeZone }: Settings,
  { exchangeId, query }: { exchangeId: string; query: { version?: string } },
): Promise<{ xml: Buffer; encoding: string }> {
  const orders = await database.transaction(async (sql) => {
    await lockOrders(sql, key);
    await noteChangedOrders(sql, key, await readOrderEventRange(sql, key.tenantId));
    return handOutOrders(sql, key, { exchangeId, timeZone, limit: ORDERS_PER_QUERY });
  });
  const { currency } = await readTenant(database, key.tenantId);
  // Only Bitrix's module states a version.
  return ordersXml(orders, { currency, timeZone, now: new Date(), isForBitrix: query.version !== undefined });
}

export function confirmOrders(
  database: Database,
  key: SourceKey,
  { figures }: Settings,
  { exchangeId }: { exchangeId: string },
): Promise<string> {
  return retryingDeadlocks(() =>
    database.transaction(async (sql) => {
      await lockOrders(sql, key);
      const confirmed = await takeConfirmedOrders(sql, key, exchangeId);
      // G5: 1C cannot have set goods aside for a line that named none of its items, such as a bundle made here.
      const booked = figures === "net" ? confirmed.filter(({ wasMatched }) => wasMatched) : [];
      if (booked.length > 0) {
        await takeOrderTurn(sql, key.tenantId);
        const bookings = booked.map((order) => ({ ...order, booked: "order" as const }));
        await saveBookings(sql, key.tenantId, bookings, await databaseNow(sql));
      }
      return `success\n${count(confirmed.length, "order")} confirmed, and ${booked.length} booked.`;
    }),
  );
}
