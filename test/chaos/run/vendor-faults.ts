import type { Marketplace } from "../checker/evidence.ts";
import type { VendorFault } from "../plan/faults.ts";
import { sleep, within } from "../rig/waiting.ts";
import { connect, type SandboxAccount } from "./onboard.ts";
import type { Round } from "./round.ts";

/** The default of SHELFSYNC_VENDOR_TIMEOUT_MS. */
const TIMEOUT_MS = 10_000;
/** At the accounts' speed, this is inside the time for which Shelfsync expects a lost write. */
const LATE_MS = 1000;
export const RETRY_AFTER_SECONDS = 5;
/** A fault that no call has met by then is taken away, and not counted. */
const AMBUSH_MS = 8000;
const SPELL_MS = 3000;

const ROUTES: Record<Marketplace, Record<VendorFault["aim"], { method?: string; path?: string }>> = {
  ozon: {
    stock: { path: "/v2/products/stocks" },
    price: { path: "/import/prices" },
    orders: { path: "/posting/fbs" },
  },
  wildberries: {
    stock: { method: "PUT" },
    price: { path: "/upload/task" },
    orders: { path: "/api/v3/orders" },
  },
  "yandex-market": {
    stock: { path: "/stocks/update" },
    price: { path: "/offer-prices/updates" },
    orders: { path: "/orders" },
  },
  bol: { stock: { method: "PATCH" }, price: { method: "PATCH" }, orders: { path: "/retailer/orders" } },
  amazon: { stock: { method: "PATCH" }, price: { method: "PATCH" }, orders: { path: "/orders/" } },
  marktplaats: { stock: { path: "/status/" }, price: { method: "PUT" }, orders: {} },
};

export const IN_THE_SANDBOX = {
  hang: { lastsMs: TIMEOUT_MS + 200, fault: { kind: "hang", count: 1 } },
  "429": { lastsMs: 0, fault: { kind: "throttle", count: 1, retryAfterSeconds: RETRY_AFTER_SECONDS } },
  "5xx": { lastsMs: SPELL_MS, fault: { kind: "status", status: 503, count: 6 } },
  "late-write": {
    lastsMs: TIMEOUT_MS + LATE_MS,
    fault: { kind: "late-apply", connection: "hang", delayMs: TIMEOUT_MS + LATE_MS, count: 1 },
  },
  "lost-reply": {
    lastsMs: SPELL_MS,
    fault: { kind: "late-apply", connection: "drop", delayMs: LATE_MS, count: 2 },
  },
  garbage: { lastsMs: SPELL_MS, fault: { kind: "garbage", count: 4 } },
  "echoed-key": { lastsMs: SPELL_MS, fault: { kind: "echo-credentials", count: 2 } },
};

export async function injectVendorFault(round: Round, { kind, account, aim }: VendorFault): Promise<void> {
  const { rig } = round;
  const struck = (): void => void round.injected.push(`${kind} ${account.marketplace}`);
  if (kind === "revoked") {
    if (await revoke(round, account)) struck();
    return;
  }
  const { fault, lastsMs } = IN_THE_SANDBOX[kind];
  if (kind === "429")
    round.journal.throttles.push({ account: account.name, retryAfterMs: RETRY_AFTER_SECONDS * 1000 });
  const { id } = await rig.sandbox<{ id: number }>("POST", "faults", {
    account: account.name,
    ...ROUTES[account.marketplace][aim],
    ...fault,
  });
  const wasMet = async (): Promise<boolean> =>
    (await rig.sandbox<{ hits: number }[]>("GET", `faults?id=${id}`)).some(({ hits }) => hits > 0);
  if (await within(AMBUSH_MS, wasMet, 500)) {
    await sleep(lastsMs);
    struck();
  }
  await rig.sandbox("DELETE", `faults?id=${id}`);
}

/** The seller's key stops working, and after a while the seller connects a new one. Says whether a call was refused. */
async function revoke(round: Round, account: VendorFault["account"]): Promise<boolean> {
  const { rig } = round;
  const calls = (since = 0): Promise<{ seq: number; status: number | null }[]> =>
    rig.sandbox("GET", `calls?account=${account.name}&since=${since}`);
  const since = (await calls()).at(-1)?.seq;
  await rig.sandbox("POST", `accounts/${account.name}/revoke`);
  const wasRefused = await within(
    AMBUSH_MS,
    async () => (await calls(since)).some(({ status }) => status === 401 || status === 403),
    500,
  );
  await sleep(SPELL_MS);
  await reconnect(round, account);
  return wasRefused;
}

export async function reconnect(round: Round, account: VendorFault["account"]): Promise<void> {
  await connect(
    round,
    account,
    await round.rig.sandbox<SandboxAccount>("POST", `accounts/${account.name}/rotate`),
  );
}
