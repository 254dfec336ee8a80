// Which faults a seed has, and when. A pure function of the seed.
import type { Account, Control } from "../checker/evidence.ts";
import { type Cast, MARKETPLACES, sellersOf } from "./cast.ts";
import { cyclic, Random } from "./random.ts";

/** Those that share out their work by partitions. */
export const CONSUMERS = [
  "cdc-bridge",
  "stock-sync",
  "price-sync",
  "listing-sync",
  "order-ingest",
  "reconciler",
];
export const SERVICES = [...CONSUMERS, "erp-ingest", "api"];
export const INFRASTRUCTURE = ["postgres", "kafka", "connect", "registry"];
const CONSUMED_TOPICS = [
  "cdc.catalog",
  "cdc.events",
  "stock.desired.v1",
  "price.desired.v1",
  "listing.desired.v1",
  "accounts.v1",
];

export interface ProcessFault {
  readonly kind: "kill" | "freeze" | "zombie" | "rebalance" | "rewind";
  readonly victim: string;
  readonly atMs: number;
  readonly lastsMs: number;
  readonly replica: number;
}

export const VENDOR_FAULTS = [
  "hang",
  "429",
  "5xx",
  "late-write",
  "garbage",
  "revoked",
  "lost-reply",
  "echoed-key",
] as const;

export interface VendorFault {
  readonly kind: (typeof VENDOR_FAULTS)[number];
  readonly account: Account;
  readonly aim: "stock" | "price" | "orders";
  readonly atMs: number;
}

export interface Flip {
  readonly action: Control["action"];
  readonly scope: { readonly marketplace?: string; readonly tenant?: string; readonly account?: string };
  readonly atMs: number;
  readonly lastsMs: number;
}

export interface FaultPlan {
  readonly processes: readonly ProcessFault[];
  readonly vendors: readonly VendorFault[];
  readonly undecodable: readonly { readonly topic: string; readonly atMs: number }[];
  readonly flips: readonly Flip[];
  readonly restores: boolean;
}

/** Until then only marketplaces fail, so that a delay to a bystander has no other excuse (G8). */
export const CALM_MS = 8000;
const PROCESS_FAULTS_PER_SEED = 5;
const SEEDS_PER_RESTORE = 7;

type Card = Pick<ProcessFault, "kind" | "victim">;

const cards = (kinds: readonly Card["kind"][], victims: readonly string[]): Card[] =>
  kinds.flatMap((kind) => victims.map((victim) => ({ kind, victim })));

export const DECK = [
  ...cards(["kill", "freeze"], [...SERVICES, ...INFRASTRUCTURE]),
  ...cards(["zombie", "rebalance", "rewind"], CONSUMERS),
  ...cards(["zombie", "rebalance"], ["erp-ingest"]),
];

/** Harms only the replicas that the run starts itself, so it can share a stack. */
const SHORT_HAND: readonly Card[] = [
  { kind: "kill", victim: "stock-sync" },
  { kind: "zombie", victim: "order-ingest" },
  { kind: "rebalance", victim: "cdc-bridge" },
  { kind: "freeze", victim: "price-sync" },
];

/** Consecutive seeds are dealt from one deck, which is shuffled anew when it runs out, so no card is left out for long. */
function handOf(seed: number): Card[] {
  return Array.from({ length: PROCESS_FAULTS_PER_SEED }, (_, index) => {
    const position = (seed - 1) * PROCESS_FAULTS_PER_SEED + index;
    return cyclic(new Random(`deck ${Math.floor(position / DECK.length)}`).shuffle(DECK), position);
  });
}

export function planFaults(seed: number, cast: Cast, short: boolean): FaultPlan {
  const random = new Random(`faults ${seed}`);
  const afterCalm = (): number => CALM_MS + random.between(0, short ? 2000 : 6000);
  return {
    processes: (short ? SHORT_HAND : handOf(seed)).map((card) => ({
      ...card,
      atMs: afterCalm(),
      // Some freezes outlast Kafka's sessions and the services' timeouts.
      lastsMs: card.kind === "freeze" ? random.between(2000, short ? 5000 : 16_000) : random.between(0, 3000),
      replica: random.between(0, 1),
    })),
    vendors: [
      // Neighbours' stock writes hang from the start, for the bystander to be judged beside (G8).
      ...cast.troubled.map(({ accounts }): VendorFault => ({
        kind: "hang",
        account: random.pick(accounts.slice(0, 4)),
        aim: "stock",
        atMs: 0,
      })),
      ...cast.troubled
        .flatMap(({ accounts }) => accounts)
        .map((account, index) => vendorFault(random, cyclic(VENDOR_FAULTS, seed + index), account)),
    ],
    undecodable: [0, 1].map((index) => ({
      topic: cyclic(CONSUMED_TOPICS, 2 * seed + index),
      atMs: afterCalm(),
    })),
    flips: [
      {
        action: "stop",
        scope: { tenant: random.pick(cast.troubled).tenant },
        atMs: random.between(4000, 6000),
        lastsMs: 3000,
      },
      { action: "stop", scope: scopeOf(random, cast), atMs: afterCalm(), lastsMs: 3000 },
      { action: "zeros-only", scope: scopeOf(random, cast), atMs: afterCalm() + 4000, lastsMs: 3000 },
    ],
    restores: !short && seed % SEEDS_PER_RESTORE === 0,
  };
}

function vendorFault(random: Random, kind: VendorFault["kind"], account: Account): VendorFault {
  const needsWrite = kind === "late-write" || kind === "lost-reply" || account.marketplace === "marktplaats";
  const aim = random.pick(
    needsWrite ? (["stock", "stock", "price"] as const) : (["stock", "price", "orders"] as const),
  );
  // Early, so that a hang ends in good time, and no process fault excuses a pause that was ignored (G6).
  return { kind, account, aim, atMs: kind === "hang" || kind === "429" ? 0 : random.between(0, 10_000) };
}

function scopeOf(random: Random, cast: Cast): Flip["scope"] {
  const { tenant, name } = random.pick(sellersOf(cast).flatMap(({ accounts }) => accounts));
  return random.pick([{}, { marketplace: random.pick(MARKETPLACES) }, { tenant }, { tenant, account: name }]);
}
