// Orders that sellers ship and cancel through Shelfsync, each with what gets in its way. A pure function of the seed.
import type { Account, Role } from "../checker/evidence.ts";
import type { Seller } from "./cast.ts";
import { cyclic, Random } from "./random.ts";
import { type Asking, type Move, QUICK_FAULTS, type Story, WRITE_FAULTS, type WriteFault } from "./story.ts";
import { type Action, periodicTasks, type Task } from "./task.ts";

const ask = (wish: Asking): Move => ({ by: "seller", wish });
const pause = (lastsMs: number): Move => ({ by: "nobody", lastsMs });
const part = (parcel: number): Move => ask({ action: "ship", part: { parcel: `P${parcel}`, units: 1 } });
const SHIP = ask({ action: "ship" });
const CANCEL = ask({ action: "cancel", reason: "damaged" });
const OUT_OF_STOCK = ask({ action: "cancel", reason: "out-of-stock" });
const BUYER_CANCELS: Move = { by: "buyer", action: "cancel" };
const PORTAL_SHIPS: Move = { by: "portal" };

/** With two parts of one at most, a unit is left for a repeat to take. */
const UNITS = 3;
const PARTS = [part(1), part(1), pause(500), part(2), pause(1500), part(1)];
const OWN_PLOTS = [
  [SHIP, SHIP],
  [part(1), part(1), SHIP],
  [part(1), pause(2000), CANCEL],
  [CANCEL, CANCEL],
  [OUT_OF_STOCK],
];

/** Those that end in a write on every marketplace. */
const plainPlots = (gapMs: number): Move[][] => [
  [SHIP, pause(gapMs), SHIP],
  [CANCEL, pause(gapMs), CANCEL],
  [SHIP, pause(10 * gapMs), SHIP],
  [OUT_OF_STOCK, pause(gapMs), OUT_OF_STOCK],
];

/** No parcel is cancelled once it may have left, as nobody could then say what is on the shelf. */
function plots({ marketplace }: Account, handsOver: boolean, gapMs: number): Move[][] {
  const shipsAtOnce = marketplace === "bol" || marketplace === "amazon";
  const buyerObjects: Move[] = shipsAtOnce
    ? [{ by: "buyer", action: "request-cancellation" }, SHIP, ask({ action: "answer-cancellation" })]
    : [SHIP, pause(gapMs), BUYER_CANCELS];
  return [
    ...plainPlots(gapMs),
    // Yandex Market refuses these, and a Wildberries order is one unit.
    ...(marketplace === "wildberries" ? [] : [PARTS]),
    [BUYER_CANCELS, SHIP],
    [CANCEL, pause(gapMs), BUYER_CANCELS],
    ...(handsOver && !shipsAtOnce
      ? []
      : [
          buyerObjects,
          [SHIP, pause(gapMs), CANCEL],
          [SHIP, pause(gapMs), PORTAL_SHIPS],
          [CANCEL, pause(gapMs), PORTAL_SHIPS],
        ]),
  ];
}

export function planFulfilment(seed: number, sellers: readonly Seller[], longestMs: number): Task[] {
  const random = new Random(`fulfilment ${seed}`);
  return sellers.flatMap((seller, number) => {
    const handsOver = (seed + number) % 2 === 0;
    const shops = seller.accounts.filter(({ marketplace }) => marketplace !== "marktplaats");
    const on = (...names: string[]): Account[] => shops.filter((shop) => names.includes(shop.marketplace));
    const skuOf = (role: Role): string =>
      random.pick(seller.products.filter((each) => each.role === role)).sku;
    const story = (account: Account | undefined, moves: Move[], fault?: WriteFault): Story => ({
      ...{ kind: "story", account, moves, fault },
      sku: skuOf(moves.includes(OUT_OF_STOCK) ? "mislaid" : "dispatched"),
      units: account?.marketplace === "wildberries" ? 1 : UNITS,
    });
    const at = (atMs: number, action: Action): Task => ({ atMs, seller, action });
    const every = (meanMs: number, action: (period: number) => Action): Task[] =>
      periodicTasks(random, longestMs, meanMs, seller, action);
    const quickFault = (): WriteFault | undefined =>
      random.percent(50) ? random.pick(QUICK_FAULTS) : undefined;
    const gapMs = (): number => random.between(0, 200);

    return [
      // Where a blind repeat would ship twice.
      ...on("ozon", "bol").map((account) => at(0, story(account, PARTS, "lost-reply"))),
      ...shops.map((account, index) =>
        at(
          random.between(1000, 3000),
          story(account, random.pick(plainPlots(gapMs())), cyclic(WRITE_FAULTS, seed + 3 * number + index)),
        ),
      ),
      ...every(1500, (period) => {
        const account = cyclic(shops, seed + period);
        return story(account, random.pick(plots(account, handsOver, gapMs())), quickFault());
      }),
      ...every(4000, (period) => story(undefined, cyclic(OWN_PLOTS, seed + period))),
      ...every(9000, () => ({ kind: "recount", sku: skuOf("mislaid") })),
      ...(handsOver
        ? every(3000, (period) => ({
            kind: "hand-over",
            account: cyclic(on("ozon", "wildberries", "yandex-market"), seed + period),
            fault: quickFault(),
          }))
        : []),
    ];
  });
}
