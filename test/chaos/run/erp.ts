// A seller's ERP, as the records of a connector that the seller runs. A real second database would share
// the stack's Postgres, and so go back in time with every restore.
import type { Seller } from "../plan/cast.ts";
import type { Rig } from "../rig/rig.ts";

type Figures = Readonly<Record<string, number>>;

const pathOf = (tenant: string): string => `/tenants/${tenant}/erp-sources/trade`;

export class Erp {
  readonly tenant: string;
  readonly group: string;
  readonly #rig: Rig;
  readonly #topic: string;
  #commits = 0;

  private constructor(rig: Rig, tenant: string, topic: string) {
    this.#rig = rig;
    this.#topic = topic;
    this.tenant = tenant;
    this.group = topic.replace(".erp.", ".erp-ingest.");
  }

  static async declare(rig: Rig, { tenant, products }: Seller, openingUnits: number): Promise<Erp> {
    const { topic } = await rig.api<{ topic: string }>("PUT", pathOf(tenant), {
      ...{ engine: "sqlserver", table: "dbo.stock", figures: "gross", warehouses: { main: [] } },
      ...{ keyColumns: ["item"], skuColumn: "item", quantityColumn: "qty" },
    });
    const erp = new Erp(rig, tenant, topic);
    await erp.#send([[{}, { aggregate_type: "Initial Snapshot", type: "STARTED" }]]);
    await erp.count(Object.fromEntries(products.map(({ sku }) => [sku, openingUnits])));
    return erp;
  }

  /** One transaction. */
  count(figures: Figures): Promise<unknown> {
    const ts_ms = Date.now();
    const source = { schema: "dbo", table: "stock", ts_ms };
    return this.#commit(
      Object.entries(figures).map(([item, qty]) => [
        { item },
        { op: "u", after: { item, qty }, source, ts_ms },
      ]),
      ts_ms,
    );
  }

  heartbeat(): Promise<unknown> {
    const ts_ms = Date.now();
    const source = { schema: "dbo", table: "shelfsync_heartbeat", ts_ms };
    return this.#commit([[{ id: 1 }, { op: "u", after: { id: 1 }, source, ts_ms }]], ts_ms);
  }

  remove(): Promise<unknown> {
    return this.#rig.api("DELETE", pathOf(this.tenant));
  }

  #commit(changes: readonly object[][], atMs: number): Promise<unknown> {
    const id = `00000001:${(++this.#commits).toString(16).padStart(8, "0")}:0001`;
    return this.#send([...changes, [{}, { status: "END", id, ts_ms: atMs }]]);
  }

  #send(records: readonly object[][]): Promise<unknown> {
    const messages = records.map(([key, value]) => ({
      key: JSON.stringify(key),
      value: JSON.stringify(value),
    }));
    return this.#rig.broker.produce(this.#topic, messages);
  }
}
