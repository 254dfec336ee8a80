// Reads sellers' files into rows, and writes rows as CSV or XLSX. It knows nothing of the catalog's contents.
// Start at read.ts. @shelfsync/importing checks the rows against the catalog and stores them.

export { isCode } from "./codes";
export { joinTags, splitTags } from "./tags";
export { COLUMNS, type ColumnChoices } from "./column-names";
export { isEncoding } from "./csv";
export { currencyOf, isCurrencyCode } from "./currency";
export { readPriceMinor } from "./numbers";
export { CHUNK_ROWS, intoChunks, type Entry } from "./plan";
export {
  count,
  FileError,
  noticesOf,
  quote,
  quoteList,
  refuseIfAny,
  type LineProblem,
  type Remark,
} from "./problems";
export {
  MAX_FILE_BYTES,
  overProfile,
  PREVIEW_ROWS,
  readCatalogFile,
  type CatalogFile,
  type FileSettings,
} from "./read";
export type { CatalogRow } from "./rows";
export { checkNotInFuture, findMisspeltWarehouses } from "./stock-checks";
export { productCells, writeCsv, writeXlsx, type OutputCell, type Pages } from "./write";
export * from "./xml";
