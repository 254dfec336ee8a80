// What targets showed before their present price: the step guard's window, and where a revert may return to.

import { pruneTable, type Sql } from "@shelfsync/catalog";
import { revertApproves, STEP_WINDOW_HOURS, type RevertFacts } from "@shelfsync/domain";

import type { PricedTarget } from "./desired/price-records";
import { isRowOf, LEDGER_KEY } from "./row";

/** As long as changes are listed for reverting, whatever the audit's retention. */
const KEPT_DAYS = 90;
/** Longer than a revert takes to commit and to be published. */
const REVERT_ARRIVES_WITHIN = "interval '10 minutes'";

const OF_TARGET =
  "FROM delivery.past_prices p WHERE (p.tenant_id, p.account, p.target) = (l.tenant_id, l.account, l.target)";
const PAST_PRICE = `jsonb_build_object(
  'priceMinor', p.price_minor, 'basisMinor', p.basis_minor, 'currency', p.currency, 'promotion', p.promotion)`;

/** The prices in the window of ledger row `l`. */
export const RECENT_PRICES = `ARRAY(
  SELECT ${PAST_PRICE} ${OF_TARGET} AND p.at > greatest(now() - interval '${STEP_WINDOW_HOURS} hours', l.window_from)
  ORDER BY p.at, p.id)`;

export function prunePastPrices(sql: Sql): Promise<number> {
  return pruneTable(sql, "delivery.past_prices", KEPT_DAYS);
}

type TargetKey = Pick<PricedTarget, "account" | "target">;
const keyOf = ({ account, target }: TargetKey): string => `${account}/${target}`;

/** Lets the prices that the reverted change had replaced skip the step guard and the breaker when they arrive. */
export async function approveRestored(
  transaction: Sql,
  { tenantId, change }: { tenantId: string; change: string },
  prices: { before: readonly PricedTarget[]; after: readonly PricedTarget[] },
): Promise<void> {
  const before = new Map(prices.before.map((price) => [keyOf(price), price]));
  const ledger = new Map(
    (await readShownPrices(transaction, tenantId, change, prices.after)).map((row) => [keyOf(row), row]),
  );
  const restored = prices.after.filter((after) => {
    const [was, shown] = [before.get(keyOf(after)), ledger.get(keyOf(after))];
    return was && shown && revertApproves({ ...shown, before: was, after });
  });
  // Locked in the order of every other statement, or they would deadlock.
  await transaction.rows(
    `WITH n AS MATERIALIZED (
       SELECT l.*, n."priceMinor", n."basisMinor" FROM (
         SELECT * FROM json_to_recordset($2) AS n(account text, target text, "priceMinor" bigint, "basisMinor" bigint)
         ORDER BY account, target) n,
       LATERAL (SELECT ${LEDGER_KEY} FROM delivery.ledger l WHERE (${LEDGER_KEY}) = ('price', $1, n.account, n.target) LIMIT 1 FOR UPDATE) l)
     UPDATE delivery.ledger l SET approved_value = n."priceMinor", approved_basis = n."basisMinor", approved_hold = NULL,
       approved_at = clock_timestamp(), approved_until = clock_timestamp() + ${REVERT_ARRIVES_WITHIN}
     FROM n WHERE ${isRowOf("n")}`,
    [tenantId, JSON.stringify(restored)],
  );
}

/** A price that was on its way when the change was made counts as shown then. */
function readShownPrices(
  sql: Sql,
  tenantId: string,
  change: string,
  targets: readonly TargetKey[],
): Promise<(TargetKey & Omit<RevertFacts, "before" | "after">)[]> {
  return sql.rows(
    `WITH change AS MATERIALIZED (
       SELECT min(at) AS at FROM catalog.history
       WHERE (tenant_id, change_id) = ($1, $2) AND table_name NOT IN ('stock_levels', 'reservations'))
     SELECT l.account, l.target, l.confirmed_detail AS confirmed,
       coalesce((SELECT ${PAST_PRICE} ${OF_TARGET} AND p.at > change.at AND p.next_sent_at > change.at ORDER BY p.at, p.id LIMIT 1),
                l.confirmed_detail) AS "shownThen",
       array_remove(ARRAY[l.sent_detail, CASE WHEN l.stage = 'send' THEN l.detail END,
         CASE WHEN l.approved_basis IS NOT NULL AND l.approved_value IS NOT NULL THEN jsonb_build_object(
           'priceMinor', l.approved_value, 'basisMinor', l.approved_basis, 'currency', l.detail -> 'currency') END], NULL) AS passed
     FROM change, unnest($3::text[], $4::text[]) AS n(account, target),
       LATERAL (SELECT * FROM delivery.ledger l WHERE (${LEDGER_KEY}) = ('price', $1, n.account, n.target) LIMIT 1) l
     WHERE change.at > now() - interval '${KEPT_DAYS} days'`,
    [tenantId, change, targets.map(({ account }) => account), targets.map(({ target }) => target)],
  );
}
