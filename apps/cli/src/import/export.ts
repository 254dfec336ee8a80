import { Argument, type Command } from "@commander-js/extra-typings";
import { InputError } from "@shelfsync/runtime";

import { api } from "../api";
import { forTenant, readTime } from "../options";
import { saveFile } from "../output";

export function addExportCommand(program: Command): void {
  forTenant(program.command("export"))
    .description("save products with their stock, listings or order lines as a file for a spreadsheet")
    .addArgument(
      new Argument("<what>", "what to save").choices(["products", "listings", "order-lines"] as const),
    )
    .argument("<file>", "the CSV file to write; for products, a name that ends in .xlsx gives a workbook")
    .option("--since <time>", "only orders placed from this ISO time with a zone", readTime)
    .option("--until <time>", "only orders placed before this ISO time with a zone", readTime)
    .action(async (kind, path, { tenant, json, ...query }) => {
      const isWorkbook = /\.xlsx$/i.test(path);
      if (isWorkbook && kind !== "products")
        throw new InputError(`Only products can be saved as .xlsx. Name a .csv file for ${kind}.`);
      if ((query.since ?? query.until) && kind !== "order-lines")
        throw new InputError("--since and --until are only for order-lines.");
      const name = isWorkbook ? "products.xlsx" : (`${kind}.csv` as const);
      const file = await api(`GET /tenants/:tenant/exports/${name}`, { params: { tenant }, query });
      await saveFile(path, file, json);
    });
}
