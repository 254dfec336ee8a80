import type { Shop } from "./shop";

export const act = <T = unknown>(shop: Shop, action: string, input: object): Promise<T> =>
  shop.control<T>("POST", `accounts/shop/actions/${action}`, input);
