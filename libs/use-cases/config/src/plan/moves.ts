// The counters that stock and prices share.

import { BreakerForecast } from "@shelfsync/breaker";
import type { Sql } from "@shelfsync/catalog";
import type { LaneKey } from "@shelfsync/ledger";

import type { AccountSettings } from "../file/schema";
import type { AccountEffect } from "./schema";

type Move = AccountEffect["stock"]["largest"][number];
type Counted = "moved" | "raised" | "lowered" | "largest" | "writes" | "breakerHolds";

const LARGEST_SHOWN = 10;

export class Moves {
  moved = 0;
  writes = 0;
  readonly breaker: BreakerForecast;
  #raised = 0;
  #lowered = 0;
  readonly #largest: { size: number; move: Move }[] = [];

  constructor(readonly lane: LaneKey) {
    this.breaker = new BreakerForecast(lane);
  }

  /** `size` ranks it among the largest. Of equal ones the first stay. */
  add(move: Move, size: number): void {
    const { from, to } = move;
    this.moved += 1;
    if (from === to) return;
    if (from !== null && to !== null) {
      if (to > from) this.#raised += 1;
      else this.#lowered += 1;
    }
    const place = this.#largest.findLastIndex((other) => other.size >= size) + 1;
    if (place === LARGEST_SHOWN) return;
    this.#largest.splice(place, 0, { size, move });
    this.#largest.splice(LARGEST_SHOWN);
  }

  async totals(sql: Sql, settings: AccountSettings): Promise<Pick<AccountEffect["stock"], Counted>> {
    const limits = { percent: settings.breakerPercent, minListings: settings.breakerMinTargets };
    return {
      moved: this.moved,
      raised: this.#raised,
      lowered: this.#lowered,
      largest: this.#largest.map(({ move }) => move),
      writes: this.writes,
      breakerHolds: await this.breaker.holds(sql, limits),
    };
  }
}

/** Gives each account's tally, which is made when it is first asked for. */
export function byAccount<Tally>(make: (account: string) => Tally): (account: string) => Tally {
  const tallies = new Map<string, Tally>();
  return (account) => {
    const tally = tallies.get(account) ?? make(account);
    tallies.set(account, tally);
    return tally;
  };
}
