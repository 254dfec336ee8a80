import { waitFor } from "../stack";
import { watchTopics } from "../support/kafka";
import { database, liveChannel } from "../support/shop";

test("G8: a row of over 1 MiB from before the bounds stops no connector, no bridge and no stock", async () => {
  const { shop, channel } = await liveChannel("bol", { HUGE: 5, MUG: 5 });
  const changes = await watchTopics(["shelfsync.changes.v1"], shop.id);
  const edit = (sku, assignment) =>
    shop.sql(`UPDATE catalog.products SET ${assignment} WHERE (tenant_id, sku) = ($1, $2)`, sku);
  const asideOfShop = "FROM delivery.set_aside WHERE key = convert_to($1, 'utf8')";
  const inbox =
    "SELECT sku FROM api.inbox WHERE tenant_id = $1 AND (cause, code) = ('content-held', 'too-large')";
  try {
    await shop.setAccounts("content_mode = 'live'");
    await database.transaction(async (sql) => {
      await sql.rows("SET LOCAL session_replication_role = replica");
      await sql.rows(
        "UPDATE catalog.products SET description = repeat('x', 1100000) WHERE (tenant_id, sku) = ($1, 'HUGE')",
        [shop.id],
      );
    });
    await edit("HUGE", "title = 'Still editable'");
    // The longest that is allowed, of characters that take two units, so that the connector's cut can fall inside one.
    for (const start of ["", "a"]) await edit("MUG", `description = '${start}' || repeat('🍵', 99999)`);
    await shop.setStock({ HUGE: 0, MUG: 0 });

    await channel.shows({ HUGE: 0, MUG: 0 });
    await shop.has(inbox, [{ sku: "HUGE" }], undefined, 250);
    await waitFor(() => {
      const rows = changes.of("shelfsync.changes.v1").map(({ newRow }) => JSON.parse(newRow));
      expect(rows.some((row) => row?.description === `a${"🍵".repeat(99_999)}`)).toBe(true);
    });
    expect(await shop.sql(`SELECT error ${asideOfShop}`)).toEqual([
      { error: expect.stringContaining("too large for Kafka") },
    ]);

    await edit("HUGE", "description = 'Short'");
    await shop.has(inbox, [], undefined, 250);
    // That edit's old row is too large as well.
    await shop.has(`SELECT count(*) ${asideOfShop}`, [{ count: 2 }]);
  } finally {
    await changes.stop();
    await shop.sql(`DELETE ${asideOfShop}`);
  }
});
