import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

const checkout = join(__dirname, "../../..");
const WRITE = /\b(?:INSERT INTO|MERGE INTO|UPDATE|DELETE FROM) ((?:catalog|delivery|api)\.\w+)/g;
const OWNERS = { catalog: /^libs\/catalog$/, delivery: /^libs\/delivery\//, api: /^libs\/use-cases\// };
const EXCEPTIONS = [
  // Off-boarding and key rotation have to reach every table.
  "libs/use-cases/offboarding/",
  // One statement releases the ledger's rows and records the moves.
  "libs/delivery/breaker/src/release.ts",
  // Debezium runs the heartbeat's statement, and the CLI prints one as an example.
  "libs/events/src/connectors.ts",
  "apps/cli/src/stack/describe.ts",
];

test("each table is written by one package, which belongs to its schema's owner", () => {
  const writes = globSync("{libs,libs/*,services,apps}/*/src/**/*.ts", { cwd: checkout })
    .filter((file) => !file.endsWith(".test.ts") && !EXCEPTIONS.some((path) => file.startsWith(path)))
    .flatMap((file) =>
      [...readFileSync(join(checkout, file), "utf8").matchAll(WRITE)].map(([, table]) => ({
        table,
        folder: file.split("/src/")[0],
      })),
    );
  const writers = [...Map.groupBy(writes, ({ table }) => table)].map(([table, all]) => ({
    table,
    folders: [...new Set(all.map(({ folder }) => folder))],
  }));
  expect(writers).toContainEqual({ table: "catalog.wakeups", folders: ["libs/catalog"] });
  expect(
    writers.filter(
      ({ table, folders }) => folders.length > 1 || !OWNERS[table.split(".")[0]].test(folders[0]),
    ),
  ).toEqual([]);
});
