import type { Run, SellerProposal } from "../run";
import type { AccountEffect } from "./schema";

export function planEffects(_run: Run, _sellers: readonly SellerProposal[]): Promise<AccountEffect[]> {
  return Promise.resolve([]);
}
