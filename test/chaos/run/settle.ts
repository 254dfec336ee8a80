import type { Evidence, Outcome } from "../checker/evidence.ts";
import { hasSettled } from "../checker/index.ts";
import { within } from "../rig/waiting.ts";
import { readOutcome } from "./collect.ts";
import type { Round } from "./round.ts";
import { findUndecodable } from "./undecodable.ts";

/** Waits for the end that is promised. What has not come about in time, the checker reports. */
export async function settle(
  round: Round,
  timeoutMs: number,
): Promise<{ outcome: Outcome; topics: Evidence["texts"] }> {
  const { rig, tenants, offsets } = round;
  const records = await rig.broker.readFrom(offsets);
  round.journal.undecodable.push(...findUndecodable(round, records));
  // An order and its cancellation leave every figure right, and still owe a write.
  const ordersCameRound = (): Promise<boolean> =>
    rig.database.isEmpty(
      `SELECT FROM delivery.ledger l JOIN catalog.known_offers o USING (tenant_id, account, offer_id)
       WHERE tenant_id = ANY($1) AND l.kind = 'stock' AND l.order_sequence < o.order_sequence`,
      [tenants],
    );
  let outcome = await readOutcome(round);
  await within(
    timeoutMs,
    async () => {
      const wasSettled = hasSettled(outcome) && (await ordersCameRound());
      outcome = await readOutcome(round);
      return wasSettled && hasSettled(outcome);
    },
    700,
  );
  await rig.whole();
  const topics = [...Map.groupBy(await rig.broker.readFrom(offsets), ({ topic }) => topic)].map(
    ([topic, its]) => ({
      source: `topic ${topic}`,
      text: its.map(({ text }) => text).join("\n"),
    }),
  );
  return { outcome, topics };
}
