import { Account, type AccountRow, type Surroundings } from "./account";
import { ControlError } from "./control-error";
import { Faults } from "./faults";
import { Limits } from "./limits";
import { Logs } from "./logs";
import type { Shop, Simulator } from "./simulator";
import type { Store, Table } from "./store";
import type { Clock } from "./time";

const FIRST_KEY = 1_000_000;
/** Keys are stored ahead, so that a call which only reads need not be journalled. A restart skips the unused ones. */
const KEYS_RESERVED = 1000;

export interface Seller {
  readonly account: Account;
  readonly simulator: Simulator;
  readonly shop: Shop;
}

/** Every account. A seller is handed out only after its due work has been applied. */
export class World implements Surroundings {
  readonly faults: Faults;
  readonly applicationLimits: Limits;
  /** For calls whose credentials name no seller. */
  readonly strayLogs = new Logs();
  private readonly byName = new Map<string, Seller>();
  private readonly bySellerId = new Map<string, Seller>();
  private readonly rows: Table<AccountRow>;
  private readonly counters: Table<number>;
  private lastKey: number;

  constructor(
    readonly simulators: readonly Simulator[],
    readonly store: Store,
    readonly now: Clock,
  ) {
    this.faults = new Faults(now);
    this.applicationLimits = new Limits(now, () => 1);
    this.rows = store.table("accounts");
    this.counters = store.table("counters");
    this.lastKey = this.counters.rows.get("key") ?? FIRST_KEY;
    for (const row of this.rows.rows.values()) this.open(row);
  }

  readonly nextKey = (): number => {
    const key = ++this.lastKey;
    if (key > (this.counters.rows.get("key") ?? FIRST_KEY)) this.counters.put("key", key + KEYS_RESERVED);
    return key;
  };

  simulator(marketplace: string): Simulator {
    const simulator = this.simulators.find((candidate) => candidate.marketplace === marketplace);
    if (!simulator) throw new ControlError(400, `there is no marketplace ${marketplace}`);
    return simulator;
  }

  add(row: AccountRow): void {
    if (this.byName.has(row.name)) throw new ControlError(409, `the account ${row.name} exists`);
    this.open(row);
    this.save(row);
  }

  save(row: AccountRow): void {
    this.rows.put(row.name, row);
  }

  seller(name: string): Seller {
    const seller = this.byName.get(name);
    if (!seller) throw new ControlError(404, `there is no account ${name}`);
    seller.account.agenda.settle();
    return seller;
  }

  /** The one named, or else all those on marketplaces. */
  sellers(name?: string): Seller[] {
    if (name !== undefined) return [this.seller(name)];
    return [...this.byName.keys()]
      .map((each) => this.seller(each))
      .filter(({ simulator }) => !simulator.isSource);
  }

  sellerWithId(simulator: Simulator, sellerId: string | undefined): Seller | undefined {
    const seller = this.bySellerId.get(`${simulator.marketplace}/${sellerId ?? ""}`);
    seller?.account.agenda.settle();
    return seller;
  }

  private open(row: AccountRow): void {
    const simulator = this.simulator(row.marketplace);
    // Gives a stored account the defaults of switches that were added since.
    row.behaviour = simulator.switches.parse(row.behaviour);
    const account = new Account(row, this);
    const seller = { account, simulator, shop: simulator.open(account) };
    this.byName.set(row.name, seller);
    this.bySellerId.set(`${row.marketplace}/${row.sellerId}`, seller);
  }
}
