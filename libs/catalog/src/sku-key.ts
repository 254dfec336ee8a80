export interface SkuKey {
  readonly tenantId: string;
  readonly sku: string;
}

export const skuKey = ({ tenantId, sku }: SkuKey): string => `${tenantId}/${sku}`;

/** The tenants and the SKUs as two parameters, for `unnest`. */
export const skuArrays = (skus: readonly SkuKey[]): [string[], string[]] => [
  skus.map((key) => key.tenantId),
  skus.map((key) => key.sku),
];
