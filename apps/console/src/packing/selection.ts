// What is selected, by hand or by scanning.

import { useRef, useState } from "react";

import { t } from "../language/text";
import { createStore } from "../store";
import type { Tone } from "../ui/basics";
import { readOrders, type Orders } from "./open-orders";
import { STANDINGS } from "./rows";
import { isToPack, type Order } from "./standing";

interface Scan {
  readonly tone: Tone;
  readonly text: string;
  readonly found?: Order;
}

export interface Selection {
  readonly orders: Orders;
  readonly scan: Scan | undefined;
  readonly tick: (orders: readonly Order[], on: boolean) => void;
  readonly clear: () => void;
  readonly find: (code: string) => void;
  readonly tell: (scan: Scan | undefined) => void;
}

/** Scans of one code, one after another. */
interface Run {
  readonly code: string;
  readonly seen: readonly string[];
  /** The order that the last of them selected, which gives way to the next. */
  readonly added?: string;
}

export function useSelection(
  tenant: string,
  account: string | undefined,
  /** Brings the order into sight, and gives the list that has it. */
  show: (order: Order) => Promise<Orders>,
): Selection {
  const [store] = useState(() => createStore<Orders>(new Map()));
  const [scan, tell] = useState<Scan>();
  const run = useRef<Run>(undefined);
  const queue = useRef(Promise.resolve());

  function tick(orders: readonly Order[], on: boolean): void {
    const next = new Map(store.get());
    for (const order of orders) {
      if (on) next.set(order.key, order);
      else next.delete(order.key);
    }
    store.set(next);
  }

  async function find(code: string): Promise<Scan> {
    const matches = [...(await readOrders(tenant, { account, scan: code })).values()];
    const toPack = matches.filter(isToPack);
    const before =
      run.current?.code === code && store.get().has(run.current.seen.at(-1) ?? "") ? run.current : undefined;
    const next = toPack.find(({ key }) => !before?.seen.includes(key));
    const [first] = matches;
    if (!first)
      return {
        tone: "bad",
        text: account
          ? t("No open order on {account} matches {code}.", { account, code })
          : t("No open order matches {code}.", { code }),
      };
    if (!next && toPack.length > 0) {
      if (before) run.current = { ...before, seen: before.seen.slice(-1) };
      return { tone: "warn", text: t("No further order to pack matches {code}.", { code }) };
    }
    const listed = await show(next ?? first);
    if (!next) {
      const { label } = STANDINGS[first.standing];
      return {
        tone: "bad",
        text: t("No order to pack matches {code}. {orderId}: {label}.", {
          code,
          orderId: first.orderId,
          label,
        }),
        found: first,
      };
    }
    // What has been shipped or cancelled since the last scan is done with.
    const kept = [...store.get()].filter(
      ([key]) => key !== before?.added && listed.get(key)?.standing === "to-pack",
    );
    const added = store.get().has(next.key) ? undefined : next.key;
    run.current = { code, seen: [...(before?.seen ?? []), next.key], added };
    store.set(new Map([...kept, [next.key, next]]));
    const match = {
      orderId: next.orderId,
      account: next.account,
      place: toPack.indexOf(next) + 1,
      total: toPack.length,
      code,
    };
    const text =
      toPack.length > 1
        ? t("Order {orderId} on {account}, match {place} of {total} for {code}.", match)
        : t("Order {orderId} on {account}.", match);
    return { tone: "good", text, found: next };
  }

  return {
    orders: store.use(),
    scan,
    tick,
    tell,
    clear() {
      store.set(new Map());
      tell(undefined);
    },
    // In turn, since a second scan may come before the first is answered.
    find(code) {
      queue.current = queue.current
        .then(() => find(code))
        .then(tell, (error: unknown) =>
          tell({
            tone: "bad",
            text: t("{code} could not be looked up. {message}", { code, message: (error as Error).message }),
          }),
        );
    },
  };
}
