// The steps of an import. The API checks and writes; the file is read here too where there is no tenant to ask about.
import { ApiError, type Query, type Reply } from "@shelfsync/client";
import {
  checkNotInFuture,
  count,
  findMisspeltWarehouses,
  overProfile,
  PREVIEW_ROWS,
  readCatalogFile,
  refuseIfAny,
  type CatalogFile,
  type CatalogRow,
} from "@shelfsync/import";
import { InputError, sleep } from "@shelfsync/runtime";

import { api } from "../api";
import { stackEnvironment } from "../environment";
import { readingOf, type ReadingFlags } from "./options";

/** For a preview with no catalog to ask, which says so. */
const OFFLINE_CURRENCY = "RUB";
const FIRST_WAREHOUSE = "main";
const POLL_MS = 200;

export interface ImportOptions extends ReadingFlags {
  readonly tenant: string;
  readonly fileName: string;
  readonly profile?: string;
  readonly currency?: string;
  readonly countedAt?: string;
}

export interface ImportReport {
  /** Absent from a preview. */
  readonly importId?: string;
  readonly countedAt?: string | null;
  readonly tenant: string;
  readonly currency: string;
  readonly products: number;
  readonly figures: number;
  readonly notices: readonly string[];
  /** This and the next five are absent from a preview with no catalog to ask. */
  readonly newTenant?: boolean;
  readonly newWarehouses?: readonly string[];
  readonly newProducts?: number;
  readonly changedProducts?: number;
  readonly unchangedProducts?: number;
  readonly zeroedFigures?: number;
  /** Only in a preview. */
  readonly columns?: CatalogFile["columns"];
  readonly rows?: readonly CatalogRow[];
  /** Only in a preview for a tenant that exists. */
  readonly changes?: Reply<"POST /tenants/:tenant/imports/preview">["changes"];
}

export async function previewImport(
  bytes: Buffer<ArrayBuffer>,
  options: ImportOptions,
): Promise<ImportReport> {
  const { tenant } = options;
  const isOffline = !process.env.SHELFSYNC_API_URL && !(await stackEnvironment());
  const { currency, newTenant } = isOffline
    ? { currency: options.currency ?? OFFLINE_CURRENCY }
    : await findTenant(options);
  // The API's preview has only the first rows.
  const { entries, figures, notices, columns, rows, warehouses } = await readHere(
    bytes,
    options,
    currency,
    newTenant === true,
  );
  const read = { tenant, currency, newTenant, products: entries.length, figures, notices, columns };
  const barcodeOnly = entries.filter(({ sku }) => !sku).length;
  const unmatched =
    barcodeOnly > 0
      ? [
          `${count(barcodeOnly, "barcode")} without a SKU can only be imported for stored products that have them.`,
        ]
      : [];
  if (isOffline) {
    const unchecked = `No stack is running: the file was not checked against the catalog, and prices were read as ${currency}.`;
    return { ...read, notices: [...notices, ...unmatched, unchecked], rows };
  }
  if (newTenant) {
    const counts = {
      newProducts: entries.length - barcodeOnly,
      changedProducts: 0,
      unchangedProducts: 0,
      zeroedFigures: 0,
    };
    return {
      ...read,
      ...counts,
      notices: [...notices, ...unmatched],
      newWarehouses: [...warehouses.keys()],
      rows,
    };
  }
  const checked = await api("POST /tenants/:tenant/imports/preview", {
    params: { tenant },
    query: queryOf(options),
    body: new Blob([bytes]),
  });
  return { ...read, ...checked, rows: [...checked.rows, ...rows.slice(PREVIEW_ROWS)] };
}

export async function runImport(
  bytes: Buffer<ArrayBuffer>,
  options: ImportOptions,
  onProgress: (record: Reply<"GET /tenants/:tenant/imports/:import">) => void,
): Promise<ImportReport> {
  const { tenant, fileName } = options;
  const { currency, newTenant } = await findTenant(options);
  if (newTenant) {
    // A file that is refused must not leave a tenant behind.
    await readHere(bytes, options, currency, true);
    await api("POST /tenants", { body: { id: tenant, name: tenant, currency } });
  }
  const query = { ...queryOf(options), fileName };
  let record = await api("POST /tenants/:tenant/imports", {
    params: { tenant },
    query,
    body: new Blob([bytes]),
  });
  onProgress(record);
  while (record.status === "running") {
    await sleep(POLL_MS);
    const { savedProducts, id } = record;
    record = await api("GET /tenants/:tenant/imports/:import", { params: { tenant, import: id } });
    if (record.savedProducts > savedProducts) onProgress(record);
  }
  if (record.status !== "done") throw new Error(`${record.id}: ${record.message ?? record.status}`);
  const { id: importId, countedAt, products, figures, notices, newWarehouses } = record;
  const { newProducts, changedProducts, unchangedProducts, zeroedFigures } = record;
  const counts = { products, newProducts, changedProducts, unchangedProducts, figures, zeroedFigures };
  return { importId, tenant, currency, newTenant, newWarehouses, ...counts, countedAt, notices };
}

async function findTenant({
  tenant,
  currency,
}: ImportOptions): Promise<{ currency: string; newTenant?: boolean }> {
  const stored = await api("GET /tenants/:tenant", { params: { tenant } }).catch((error: unknown) => {
    if (error instanceof ApiError && error.problem.code === "not-found") return undefined;
    throw error;
  });
  if (stored && stored.currency !== (currency ?? stored.currency))
    throw new InputError(
      `Tenant ${tenant} keeps its prices in ${stored.currency}, but --currency says ${currency ?? ""}. An import converts nothing.`,
    );
  if (stored) return { currency: stored.currency, newTenant: false };
  // A tenant keeps its currency, and a mistyped id must not make one.
  if (currency === undefined)
    throw new InputError(`There is no tenant ${tenant}. Check the id, or give --currency to create it.`);
  return { currency, newTenant: true };
}

function queryOf(options: ImportOptions): Query<"POST /tenants/:tenant/imports/preview"> {
  const { profile, countedAt, column } = options;
  return { ...readingOf(options), columns: column && JSON.stringify(column), profile, countedAt };
}

async function readHere(
  bytes: Buffer,
  options: ImportOptions,
  currency: string,
  isNewTenant: boolean,
): Promise<CatalogFile> {
  const { tenant, profile, countedAt } = options;
  const saved =
    profile === undefined
      ? undefined
      : await api("GET /tenants/:tenant/import-profiles/:profile", { params: { tenant, profile } });
  if (countedAt) checkNotInFuture(new Date(countedAt), new Date());
  const file = await readCatalogFile(bytes, { currency, ...overProfile(readingOf(options), saved) });
  refuseIfAny(findMisspeltWarehouses(file.warehouses, isNewTenant ? [FIRST_WAREHOUSE] : []));
  if (isNewTenant && file.entries.every(({ sku }) => !sku))
    throw new InputError(
      `The file names products only by barcode, and there is no tenant ${tenant} yet. Import the products with their SKUs and barcodes first.`,
    );
  return file;
}
