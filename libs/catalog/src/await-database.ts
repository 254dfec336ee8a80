import { globSync } from "node:fs";
import { parse } from "node:path";

import { awaitDependency, type Service } from "@shelfsync/runtime";

import { checkDirectUrl } from "./connection";
import type { Database } from "./database";
import { MIGRATION_FOLDERS } from "./migrate";

/** Until Postgres answers, and has all of this release's migrations. It may have later ones, as during an upgrade. */
export async function awaitDatabase(
  database: Database,
  service: Pick<Service, "log" | "signal">,
): Promise<void> {
  await awaitDependency(service, "Postgres", () => checkDirectUrl(database.url));
  await awaitDependency(service, "Postgres", () => database.rows("SELECT"));
  await awaitDependency(service, "`shelfsync migrate`", async () => {
    for (const [schema, folder] of Object.entries(MIGRATION_FOLDERS)) {
      const [missing] = await database.rows<{ name: string }>(
        `SELECT unnest($1::text[]) AS name EXCEPT SELECT name FROM shelfsync_migrations.${schema} ORDER BY name`,
        [globSync("*.sql", { cwd: folder }).map((file) => parse(file).name)],
      );
      if (missing) throw new Error(`The database lacks the migration ${schema}/${missing.name}`);
    }
  });
}
