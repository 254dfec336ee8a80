import type { AccountKey } from "@shelfsync/catalog";
import { asRefusal, openAccount, type Context } from "@shelfsync/context";
import type { Fulfilment } from "@shelfsync/ports";
import { marketplaceNamed } from "@shelfsync/registry";
import { Refusal } from "@shelfsync/runtime";

/** A person waits, so a call that has had no budget by then is given up. */
const PATIENCE_MS = 30_000;

/** Gives the reason where there is none, as for an account that is not connected. It calls nobody. */
export async function openFulfilment(context: Context, key: AccountKey): Promise<Fulfilment | Refusal> {
  try {
    const signal = AbortSignal.any([context.signal, AbortSignal.timeout(PATIENCE_MS)]);
    const { account, link } = await openAccount({ ...context, signal }, key, "orders");
    const marketplace = marketplaceNamed(account.marketplace);
    return (
      marketplace.fulfilment?.(link) ??
      new Refusal("refused", "no-such-call", `${marketplace.displayName} has no orders to act on.`)
    );
  } catch (error) {
    const refusal = asRefusal(error);
    if (!refusal) throw error;
    return refusal;
  }
}
