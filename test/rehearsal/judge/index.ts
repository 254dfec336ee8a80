// Judges all that has happened so far: by the chaos run's checker, and by what only an upgrade or a restore can break.
import type { Evidence } from "../../chaos/checker/evidence.ts";
import { Findings } from "../../chaos/checker/findings.ts";
import { judge } from "../../chaos/checker/index.ts";
import { SKU } from "../../chaos/rig/recorder.ts";
import { within } from "../../chaos/rig/waiting.ts";
import type { Round } from "../../chaos/run/round.ts";
import { acknowledgedWritesAreKept, type Stored } from "./acknowledged.ts";
import { credentialsWork } from "./flow.ts";
import { type Keys, keysWork } from "./keys.ts";
import { nothingStaleIsSent } from "./stale.ts";
import { topicsAreReadable } from "./topics.ts";

/** Events follow their rows through a connector of their own. */
const EVENTS_ARRIVE_MS = 20_000;

export interface Setting {
  readonly round: Round;
  readonly keys: Keys;
  /** The checkouts that have run. */
  readonly releases: readonly string[];
}

async function found(check: (findings: Findings) => unknown): Promise<Findings> {
  const findings = new Findings();
  await check(findings);
  return findings;
}

/** By what each claims. G6, G7 and G8 are left out, as they judge pace under faults. */
export async function judgeRehearsal(
  { round, keys, releases }: Setting,
  evidence: Evidence,
  lastStepMs: number,
): Promise<Record<string, Findings>> {
  const { journal } = evidence;
  const { G1, G2, G3, G4, G5, G9, G10, G11, G12, G13 } = judge(evidence).findings;
  const ofErp = new Set(round.cast.backlogged.products.map(({ sku }) => sku));
  const acknowledged = { ...journal, figures: journal.figures.filter(({ sku }) => !ofErp.has(sku)) };
  const history = await readHistory(round);
  let topics = new Findings();
  await within(EVENTS_ARRIVE_MS, async () => {
    topics = await found((findings) => topicsAreReadable(round.rig, releases, evidence, findings));
    return topics.violations.length === 0;
  });
  return {
    "acknowledged writes are kept": await found((findings) =>
      acknowledgedWritesAreKept(acknowledged, history, findings),
    ),
    "orders are stored and reserved once (G5)": G5,
    "marketplaces end right (G1)": G1,
    "no value goes back (G2)": G2,
    "confirmations are true (G3)": G3,
    "stock waits for orders (G4)": G4,
    "no doubtful price is sent (G9)": G9,
    "nothing is dropped (G10)": G10,
    "stop and dry-run hold (G11)": G11,
    "secrets stay secret (G12)": G12,
    "keys work": await found((findings) => keysWork(round, keys, findings)),
    "credentials work": await found((findings) => credentialsWork(evidence, lastStepMs, findings)),
    "topics are readable": topics,
    ...(journal.restores.length > 0 && {
      "orders are acted on once (G13)": G13,
      "nothing stale is sent": await found((findings) => nothingStaleIsSent(evidence, findings)),
    }),
  };
}

function readHistory({ rig, tenants }: Round): Promise<Stored[]> {
  return rig.database.rows<Stored>(
    `SELECT kind, ${SKU}, (new_row ->> field)::bigint AS value, extract(epoch FROM at) * 1000 AS "atMs"
     FROM catalog.history JOIN (VALUES ('stock_levels', 'count', 'on_hand'), ('products', 'price', 'list_price_minor'))
       AS kinds (table_name, kind, field) USING (table_name)
     WHERE tenant_id = ANY($1) AND new_row ? field ORDER BY id`,
    [tenants],
  );
}
