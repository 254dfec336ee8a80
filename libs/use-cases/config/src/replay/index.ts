import type { Run, SellerProposal } from "../run";
import type { SellerReplay } from "./schema";

export function replaySellers(
  _run: Run,
  _sellers: readonly SellerProposal[],
  _days: number,
): Promise<SellerReplay[]> {
  return Promise.resolve([]);
}
