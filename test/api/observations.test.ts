import { saveObservations } from "@shelfsync/ledger";

import { database, emptyShop } from "../support/shop";

test.concurrent.each([
  ["no write", "sent_at = now() - interval '2 hours'", true],
  ["an unconfirmed write", "sent_at = now() - interval '1 minute'", false],
  ["a lost write's window", "resend_after = now() - interval '1 minute'", false],
])(
  "G4: whether a quantity was unchanged between two equal readings, with %s",
  async (_name, write, wasUnchanged) => {
    const shop = await emptyShop();
    await shop.sql(
      `INSERT INTO delivery.ledger (kind, tenant_id, account, target, version, sku, offer_id, value, detail, mode, retired, reason,
       order_sequence, changed_version, changed_at, cause, stage, due_at, observed_value, differs_since)
     VALUES ('stock', $1, 'a', 'MUG', 1, 'MUG', 'MUG', 15, '{}', 'live', false, '', 0, 1, now(), '', 'send', now(), 11, now() - interval '1 hour')`,
    );
    await shop.sql(`UPDATE delivery.ledger SET ${write} WHERE tenant_id = $1`);
    const lane = { kind: "stock", tenantId: shop.id, account: "a" };
    await saveObservations(database, lane, [{ target: "MUG", value: 11, detail: null }], new Date());
    expect(
      await shop.sql(
        `DELETE FROM delivery.ledger WHERE tenant_id = $1 RETURNING differs_since < now() - interval '30 minutes' AS "wasUnchanged"`,
      ),
    ).toEqual([{ wasUnchanged }]);
  },
);
