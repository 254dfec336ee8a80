import type { Sql } from "@shelfsync/catalog";

import { isRowOf, laneValues, lockingRows, type LaneKey } from "../row";

interface Observation {
  readonly target: string;
  /** Null if the marketplace said nothing of the target. */
  readonly value: number | null;
  readonly detail: object | null;
  /** The wanted value that it counts as, where the marketplace shows that one a little differently. */
  readonly standsFor?: number;
}

/** Stores what a read-back that began at `readAt` found. It confirms nothing: what was sent, accepted and observed are stored separately (G3). */
export async function saveObservations(
  sql: Sql,
  lane: LaneKey,
  observations: readonly Observation[],
  readAt: Date,
): Promise<void> {
  await sql.rows(
    `WITH n AS MATERIALIZED (
       SELECT l.kind, l.tenant_id, l.account, n.*, coalesce(n."standsFor", n.value) IS NOT DISTINCT FROM l.value AS agrees
       FROM ${lockingRows('json_to_recordset($4) AS n(target text, value bigint, detail jsonb, "standsFor" bigint)')})
     UPDATE delivery.ledger l SET observed_value = n.value, observed_detail = n.detail, observed_at = $5,
       agreed_at = CASE WHEN agrees THEN $5 ELSE l.agreed_at END,
       contested = l.contested AND (agrees AND l.agreed_at > l.confirmed_at) IS NOT TRUE,
       differs_since = CASE WHEN agrees THEN NULL
         -- With a write of ours between two equal readings, even an unconfirmed one, a sale may have undone it (G4).
         WHEN n.value IS NOT DISTINCT FROM l.observed_value
           AND l.differs_since > greatest(l.confirmed_at, l.sent_at, l.resend_after, '-infinity')
           THEN l.differs_since ELSE now() END
     FROM n WHERE ${isRowOf("n")}`,
    [...laneValues(lane), JSON.stringify(observations), readAt],
  );
}
