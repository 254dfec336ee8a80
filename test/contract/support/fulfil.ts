// Carries a request out as order-ingest does, with its progress in memory and on the shop's clock.
import type { OrderAction, OrderSnapshot, TermsByAction } from "@shelfsync/domain";
import type { Fulfilment } from "@shelfsync/ports";

import { takeTurn, type Progress } from "../../../services/order-ingest/src/requests/turn";
import type { Shop } from "./shop";

let requests = 0;

interface Options {
  /** The order as the feed gave it. */
  stored?: OrderSnapshot;
  /** Runs after each turn that does not end the request, as to lift a fault. */
  between?(turn: number): unknown;
}

/** Each turn gets a new client, as after a takeover. */
export async function carryOut<Action extends OrderAction>(
  shop: Shop,
  open: () => Fulfilment,
  action: Action,
  terms: TermsByAction[Action],
  { stored, between }: Options = {},
) {
  const reference = String(100_000_000_000 + ++requests);
  let progress: Progress = {};
  for (let turn = 1; turn <= 100; turn++) {
    const result = await takeTurn(
      { action, terms, reference, progress, stored },
      {
        fulfilment: open(),
        speed: 1,
        flightMs: 10_000,
        nowMs: () => shop.now().getTime(),
        sendAfterStoring: () => shop.connection.call,
      },
    );
    if ("end" in result) return result.end;
    if (result.fault?.code === "internal-error") throw result.fault;
    progress = JSON.parse(JSON.stringify(result.progress));
    await between?.(turn);
    shop.pass(Math.ceil(result.dueInMs));
  }
  throw new Error(`The request to ${action} has not ended: ${JSON.stringify(progress)}`);
}

export interface OrderAct {
  order: string;
  step: string;
  outcome?: string;
  shippedUnits?: number;
}

/** What the marketplace was asked to change, in order. */
export async function orderWrites(shop: Shop): Promise<OrderAct[]> {
  const acts = await shop.control<OrderAct[]>("GET", "order-acts?account=shop");
  return acts.filter(({ step }) => step !== "read");
}
