// 1C's exchange with a site. 1C calls exchange.ts, which stores its files and queues them for catalog/run.ts.

import { WHOLE_PRODUCTS } from "@shelfsync/context";
import { InputError } from "@shelfsync/runtime";

import type { SourceKind } from "../kind";
import { readSourceRows } from "../queries";
import { runNextJob } from "./catalog/run";
import { commerceMlSettings } from "./settings";

export const commerceml: SourceKind<typeof commerceMlSettings> = {
  settings: commerceMlSettings,
  secretFields: [],
  changes: WHOLE_PRODUCTS,
  async check({ database }, key, { kind, warehouses, totalIn }) {
    if (warehouses && totalIn) throw new InputError("Give `warehouses` or `totalIn`, not both.");
    const other = (await readSourceRows(database, key.tenantId)).find((row) => row.kind === kind);
    if (other && other.id !== key.id)
      throw new InputError(`A seller has one exchange with 1C. Change the source ${other.id} instead.`);
  },
  run: runNextJob,
};
