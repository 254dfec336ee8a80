import { text } from "node:stream/consumers";

import type { Command } from "@commander-js/extra-typings";
import { InputError } from "@shelfsync/runtime";

import { api } from "./api";
import { choice, forTenant } from "./options";
import { print, printJson, printList } from "./output";

export function addErpCommands(program: Command): void {
  const erp = program.command("erp").description("read stock from a table in a seller's own database");
  forTenant(erp.command("add <source>"))
    .description(
      "declare a source, or declare it again for a new snapshot; without --url, print a connector for you to run",
    )
    .option(
      "--url <url>",
      "the database, as postgres://user@host/database; the password is read from standard input",
    )
    .option(
      "--set <name=value...>",
      "with --url: a setting for the connector, such as database.sslrootcert=/ca.pem",
    )
    .addOption(
      choice("--engine <name>", "the kind of database", ["postgres", "sqlserver"]).default("postgres"),
    )
    .requiredOption("--table <schema.table>", "the table that holds the stock")
    .requiredOption("--sku-column <name>", "the table's column of SKUs")
    .requiredOption("--quantity-column <name>", "the table's column of quantities")
    .option("--warehouse-column <name>", "the table's column of warehouses, if it has one")
    .option("--key-column <name...>", "without --url: the columns that identify a row")
    .requiredOption(
      "--warehouse <id=code...>",
      "a warehouse in Shelfsync, and an ERP code that counts towards it; give only the id if they are the same, or if there is no warehouse column",
    )
    .addOption(
      choice("--figures <kind>", "gross includes ordered units until they ship; net does not", [
        "gross",
        "net",
      ]).makeOptionMandatory(),
    )
    .action(async (source, { tenant, json, url, set = [], keyColumn, warehouse, ...declared }) => {
      if (url === undefined && set.length > 0) throw new InputError("--set needs --url.");
      const warehouses = new Map<string, string[]>();
      for (const [id, code] of warehouse.map(split)) {
        const codes = declared.warehouseColumn === undefined && code === undefined ? [] : [code ?? id];
        warehouses.set(id, [...(warehouses.get(id) ?? []), ...codes]);
      }
      const settings = Object.fromEntries(set.map(split).map(([name, value]) => [name, value ?? ""]));
      const connection = url === undefined ? undefined : { url, password: await readPassword(), settings };
      const reply = await api("PUT /tenants/:tenant/erp-sources/:source", {
        params: { tenant, source },
        body: { ...declared, keyColumns: keyColumn, warehouses: Object.fromEntries(warehouses), connection },
      });
      if (json) printJson(reply);
      else if (reply.connector) {
        console.error(
          `Add the database's address and login to this connector, and run it. It writes to ${reply.topic}.`,
        );
        printJson(reply.connector);
      } else
        console.log(`Reading ${declared.table}. \`shelfsync erp list --tenant ${tenant}\` shows how far.`);
      warnOfSlot(reply);
    });
  forTenant(erp.command("list"))
    .description("list the sources, and how fresh each is")
    .action(async ({ json, ...params }) => {
      printList(
        (await api("GET /tenants/:tenant/erp-sources", { params })).items,
        ["id", "table", "phase", "countedAt", "refusedRows", { faults: (row) => row.faults.join("; ") }],
        "There are no sources.",
        json,
      );
    });
  forTenant(erp.command("remove <source>"))
    .description("stop reading a source, and remove its connector and replication slot; stock stays as it is")
    .action(async (source, { tenant, json }) => {
      const reply = await api("DELETE /tenants/:tenant/erp-sources/:source", { params: { tenant, source } });
      print(json, reply, `Removed ${source}. Its last figures stay on sale.`);
      warnOfSlot(reply);
    });
}

function split(pair: string): [string, string | undefined] {
  const at = pair.indexOf("=");
  return at < 0 ? [pair, undefined] : [pair.slice(0, at), pair.slice(at + 1)];
}

async function readPassword(): Promise<string> {
  if (process.stdin.isTTY) console.error("Paste the database's password, then press Enter and Ctrl-D.");
  return (await text(process.stdin)).replace(/\r?\n$/, "");
}

function warnOfSlot({ slotLeft }: { slotLeft: string | null }): void {
  if (slotLeft === null) return;
  console.error(
    `A slot is left, and will fill the seller's disk. Run there: SELECT pg_drop_replication_slot('${slotLeft}')`,
  );
}
