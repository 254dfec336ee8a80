// The values of the public topics. Their fields are documented in ../schemas; times are epoch milliseconds.

export interface InventoryRecord {
  readonly tenantId: string;
  readonly sku: string;
  readonly version: number;
  readonly retired: boolean;
  readonly bundle: boolean;
  readonly warehouses: readonly { warehouse: string; onHand: number; reserved: number; available: number }[];
  readonly listPriceMinor: number | null;
  readonly currency: string | null;
  readonly changedAt: number;
}

export interface DesiredRecord {
  readonly tenantId: string;
  readonly account: string;
  readonly target: string;
  readonly version: number;
  readonly marketplace: string;
  readonly sku: string;
  readonly offerId: string;
  readonly reason: string;
  readonly mode: string;
  readonly retired: boolean;
  readonly cause: string;
  readonly changedAt: number;
}

export interface DesiredStockRecord extends DesiredRecord {
  readonly location: string;
  readonly quantity: number;
  readonly available: number;
  readonly orderSequence: number;
  readonly shareId: number | null;
}

export interface DesiredPriceRecord extends DesiredRecord {
  readonly priceMinor: number;
  readonly crossedOutMinor: number | null;
  readonly currency: string;
  readonly basisMinor: number;
  readonly unroundedMinor?: number | null;
  readonly maxStepPercent: number;
  readonly promotion: string | null;
  readonly hold: { readonly code: string; readonly message: string } | null;
}

export interface DesiredListingRecord extends DesiredRecord {
  readonly content: {
    readonly title: string;
    readonly description: string;
    readonly language: string | null;
    readonly brand: string | null;
    readonly barcode: string | null;
    readonly lengthMm: number | null;
    readonly widthMm: number | null;
    readonly heightMm: number | null;
    readonly weightGrams: number | null;
    readonly photos: readonly string[];
    readonly attributes: Readonly<Record<string, readonly string[]>>;
    readonly category: string | null;
    readonly terms: Readonly<Record<string, string>>;
  } | null;
}

export interface AccountRecord {
  readonly tenantId: string;
  readonly account: string;
  readonly version: number;
  readonly marketplace: string;
  readonly sandbox: boolean;
  readonly stockMode: string;
  readonly priceMode: string;
  readonly contentMode: string;
  readonly retired: boolean;
}

interface EventRecord {
  readonly eventId: string;
  readonly at: number;
}

export interface OrderEventRecord extends EventRecord {
  readonly tenantId: string;
  readonly account: string;
  readonly orderId: string;
  readonly type: string;
  readonly order: {
    readonly parentOrderId: string | null;
    readonly placedAt: number;
    readonly location: string;
    readonly status: string;
    readonly vendorStatus: string;
    readonly lines: readonly {
      readonly lineId: string;
      readonly offerId: string;
      readonly sku: string | null;
      readonly orderedQuantity: number;
      readonly openQuantity: number;
      readonly shippedQuantity: number;
      readonly oversoldQuantity: number;
      readonly unitPrice: { readonly amountMinor: number; readonly currency: string } | null;
    }[];
  } | null;
  readonly returned: { readonly returnId: string; readonly lineId: string; readonly quantity: number } | null;
}

export interface DeliveryRecord extends EventRecord {
  readonly tenantId: string;
  readonly marketplace: string;
  readonly account: string;
  readonly target: string;
  readonly sku: string;
  readonly action: string;
  readonly version: number;
  readonly value: number;
  readonly cause: string;
  readonly status: string;
  readonly vendorCode: string | null;
  readonly message: string | null;
  readonly latencyMs: number | null;
}

export interface ChangeRecord extends EventRecord {
  readonly tenantId: string | null;
  readonly sku: string | null;
  readonly table: string;
  readonly oldRow: string | null;
  readonly newRow: string | null;
  readonly actor: string;
  readonly changeId: string;
}
