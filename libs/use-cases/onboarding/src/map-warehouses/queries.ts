import type { AccountSql } from "@shelfsync/catalog";
import type { Location } from "@shelfsync/ports";

export const saveLocations = (db: AccountSql, locations: readonly Location[]): Promise<unknown> =>
  db.query(
    `WITH gone AS (DELETE FROM api.locations WHERE (tenant_id, account) = ($1, $2) AND id <> ALL($3))
     INSERT INTO api.locations SELECT DISTINCT ON (id) $1, $2, id, name FROM unnest($3::text[], $4::text[]) AS n(id, name)
     ON CONFLICT (tenant_id, account, id) DO UPDATE SET name = excluded.name`,
    locations.map(({ id }) => id),
    locations.map(({ name }) => name),
  );
