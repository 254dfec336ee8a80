import { code } from "@shelfsync/catalog";
import { z } from "zod";

// Debezium reads names as regular expressions, in lists.
const NAME = String.raw`[\p{L}\p{N}_ #@-]{1,128}`;
const column = z.string().regex(new RegExp(`^${NAME}$`, "u"), "may have letters, digits, spaces and _#@-");

const databaseUrl = z
  .url({ protocol: /^postgres(ql)?$/, hostname: /./, abort: true })
  .max(1000)
  .refine((text) => new URL(text).password === "", "must not hold the password, which is given apart")
  .refine(
    (text) => new URL(text).username !== "" && new URL(text).pathname.length > 1,
    "needs a user and a database",
  )
  .refine(
    (text) => /^(\?sslmode=(disable|require|verify-full))?$/.test(new URL(text).search),
    "takes only sslmode, as disable, require or verify-full",
  );

const connection = z.strictObject({
  url: databaseUrl.describe("Such as postgres://shelfsync@erp.example.com/trade?sslmode=verify-full"),
  password: z.string().min(1).max(1000).describe("Checked, and kept only in a file that Kafka Connect reads"),
  settings: z
    .record(
      z.string().regex(/^((database|driver)\.[\w.]+|heartbeat\.interval\.ms|slot\.failover)$/),
      z.string().max(1000),
    )
    .default({})
    .describe(
      "For the connector, over Shelfsync's own: database.*, driver.*, heartbeat.interval.ms, slot.failover",
    ),
});
export type Connection = z.output<typeof connection>;

export const declaration = z
  .strictObject({
    engine: z.enum(["postgres", "sqlserver"]).default("postgres"),
    connection: connection.optional().describe("For Postgres. Without it, you run the connector yourself"),
    table: z
      .string()
      .regex(new RegExp(`^${NAME}\\.${NAME}$`, "u"), "must be a schema and a table, as public.stock"),
    skuColumn: column,
    quantityColumn: column,
    warehouseColumn: column.optional(),
    keyColumns: z
      .array(column)
      .min(1)
      .max(32)
      .optional()
      .describe("What identifies a row. With a connection it is looked up"),
    warehouses: z
      .record(code, z.array(z.string().trim().pipe(code)).max(1000))
      .describe("For each of Shelfsync's warehouses, the ERP's codes that add up to it"),
    figures: z.enum(["gross", "net"]).describe("Whether they include ordered units until these ship, or not"),
  })
  .superRefine(({ engine, connection, keyColumns, warehouseColumn, warehouses }, context) => {
    const refuse = (field: string, message: string): void =>
      context.addIssue({ code: "custom", path: [field], message });
    const lists = Object.values(warehouses);
    if (connection && engine !== "postgres") refuse("connection", "is for Postgres only");
    if (!connection && !keyColumns) refuse("keyColumns", "are needed where there is no connection");
    if (connection && keyColumns) refuse("keyColumns", "are looked up where there is a connection");
    if (lists.length === 0 || lists.length > 1000) refuse("warehouses", "must name 1 to 1000");
    else if (new Set(lists.flat()).size < lists.flat().length)
      refuse("warehouses", "name one of the ERP's codes twice");
    else if (warehouseColumn !== undefined && lists.some((codes) => codes.length === 0))
      refuse("warehouses", "each need a code of the ERP's");
    else if (warehouseColumn === undefined && (lists.length > 1 || lists.flat().length > 0))
      refuse("warehouses", "must be one, with no codes, where there is no warehouse column");
  });
export type Declaration = z.output<typeof declaration>;
