// Reports only read. Each is worked out seller by seller (turns.ts), in that seller's days (period.ts), and then merged.

import { freshnessReport } from "./freshness";
import { oversellsReport } from "./oversells";
import { salesReport } from "./sales";
import { stockOutsReport } from "./stock/stock-outs";

export { limitQuery, type Report } from "./report";

export const REPORTS = {
  sales: salesReport,
  "stock-outs": stockOutsReport,
  oversells: oversellsReport,
  freshness: freshnessReport,
};
