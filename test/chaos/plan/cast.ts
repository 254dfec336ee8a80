// The sellers of one seed. Each seed has new ones, so that several can follow each other on one stack.
import type { Account, Marketplace, Product, Role } from "../checker/evidence.ts";

export const MARKETPLACES: readonly Marketplace[] = [
  "ozon",
  "wildberries",
  "yandex-market",
  "bol",
  "amazon",
  "marktplaats",
];
const IN_EUROS: readonly Marketplace[] = ["bol", "amazon", "marktplaats"];
export const EUROS_PER_ROUBLE = 0.01;

export const TENANT_PREFIX = "chaos-";
export const USUAL_PRICE_MINOR = 2000_00;
const FLOOR_MINOR = 1700_00;

export interface Seller {
  readonly tenant: string;
  /** For the others its next pass is an hour away, so that it cannot heal what a fault has broken. */
  readonly isReconciled: boolean;
  readonly accounts: readonly Account[];
  readonly products: readonly Product[];
}

export interface Cast {
  /** Their marketplaces misbehave. */
  readonly troubled: readonly Seller[];
  readonly bystander: Seller;
  /** Its ERP changes more than its one account's limit lets through, at the speed of life. It has no exchange rate. */
  readonly backlogged: Seller;
}

export const sellersOf = ({ troubled, bystander, backlogged }: Cast): Seller[] => [
  ...troubled,
  bystander,
  backlogged,
];

export const isSold = ({ role }: Product): boolean =>
  ["traded", "renamed", "dispatched", "mislaid"].includes(role);

export const currencyOf = ({ marketplace }: Account): string =>
  IN_EUROS.includes(marketplace) ? "EUR" : "RUB";

export function castFor(tag: string): Cast {
  const tenantOf = (letter: string): string => `${TENANT_PREFIX}${tag}-${letter}`;
  const everywhere = (letter: string, roles: Partial<Record<Role, number>>, bystander = false): Seller => ({
    tenant: tenantOf(letter),
    isReconciled: roles.edited !== undefined,
    products: productsOf(tenantOf(letter), roles),
    accounts: MARKETPLACES.map((marketplace) => ({
      ...accountOf(tenantOf(letter), marketplace),
      speed: marketplace === "amazon" ? 100 : 50,
      rate: IN_EUROS.includes(marketplace) ? EUROS_PER_ROUBLE : 1,
      managesContent: marketplace === "amazon" || marketplace === "marktplaats",
      bystander,
    })),
  });
  return {
    troubled: [
      everywhere("a", { traded: 3, renamed: 1, dispatched: 1, mislaid: 1, counted: 2, "dry-run": 1 }),
      everywhere("b", {
        traded: 2,
        renamed: 1,
        dispatched: 1,
        mislaid: 1,
        counted: 2,
        refused: 1,
        edited: 1,
      }),
    ],
    bystander: everywhere("c", { traded: 1, counted: 2 }, true),
    backlogged: {
      tenant: tenantOf("d"),
      isReconciled: false,
      products: productsOf(tenantOf("d"), { counted: 16 }),
      accounts: [
        {
          ...accountOf(tenantOf("d"), "marktplaats"),
          speed: 1,
          rate: null,
          managesContent: false,
          bystander: true,
        },
      ],
    },
  };
}

const accountOf = (tenant: string, marketplace: Marketplace) => ({
  tenant,
  marketplace,
  name: `${tenant}-${marketplace}`,
});

function productsOf(tenant: string, counts: Partial<Record<Role, number>>): Product[] {
  return Object.entries(counts).flatMap(([role, count]) =>
    Array.from({ length: count }, (_, index) => ({
      tenant,
      sku: `${tenant}-${role}-${index}`.toUpperCase(),
      role: role as Role,
      floorMinor: FLOOR_MINOR,
    })),
  );
}
