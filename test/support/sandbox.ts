import { stackAddresses, waitFor } from "../stack";

export async function sandbox(method, path, body?) {
  const reply = await fetch(`${stackAddresses().sandboxUrl}/_sandbox/${path}`, {
    method,
    ...(body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) }),
  });
  const answer = await reply.json();
  if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${answer.error}`);
  return answer;
}

const PATHS = {
  ozon: {
    stock: "/v2/products/stocks",
    stockMethod: "POST",
    orders: "/posting/fbs",
    price: "/import/prices",
  },
  wildberries: {
    stock: "/api/v3/stocks",
    stockMethod: "PUT",
    orders: "/api/v3/orders",
    price: "/upload/task",
  },
  "yandex-market": { stock: "/offers/stocks/update", stockMethod: "POST", orders: "/orders" },
  bol: { stock: "/retailer/offers/", stockMethod: "PATCH", orders: "/retailer/orders" },
  amazon: { stock: "/listings/", stockMethod: "PATCH", orders: "/orders/" },
  marktplaats: { stock: "/status/", stockMethod: "PUT" },
};

/** One seller's account on one simulated marketplace, as buyers and the seller's portal see it. */
export class Channel {
  constructor({ marketplace, name, credentials, locations }) {
    Object.assign(this, { marketplace, name, credentials, locations });
    this.paths = PATHS[marketplace] ?? {};
    this.stockWrites = { path: this.paths.stock, method: this.paths.stockMethod };
    this.orderReads = { path: this.paths.orders };
  }

  #get(path, filter = {}) {
    return sandbox("GET", `${path}?${new URLSearchParams({ account: this.name, ...filter })}`);
  }

  addOffers(offers) {
    return sandbox("POST", "offers", { account: this.name, offers });
  }

  offers() {
    return this.#get("offers");
  }

  async offer(sku) {
    return (await this.#get("offers", { sku }))[0];
  }

  async shown(sku) {
    return (await this.offer(sku)).quantity;
  }

  /** Waits until it shows these quantities by SKU. */
  shows(quantities, timeoutMs?) {
    // An advertisement has no quantity: it runs, or it does not.
    const most = this.marketplace === "marktplaats" ? 1 : Infinity;
    const expected = Object.fromEntries(
      Object.entries(quantities).map(([sku, units]) => [sku, Math.min(units, most)]),
    );
    return waitFor(async () => {
      const shown = Object.fromEntries((await this.offers()).map((offer) => [offer.sku, offer.quantity]));
      expect({ [this.marketplace]: shown }).toMatchObject({ [this.marketplace]: expected });
    }, timeoutMs);
  }

  edit(sku, fields) {
    return sandbox("PATCH", "offers", { account: this.name, sku, ...fields });
  }

  buy(sku, quantity, more = {}) {
    return sandbox("POST", "orders", { account: this.name, sku, quantity, ...more });
  }

  act(order, action, more = {}) {
    return sandbox("POST", "orders/actions", { account: this.name, order: order.id, action, ...more });
  }

  fault(kind, more = {}) {
    return sandbox("POST", "faults", { account: this.name, kind, ...more });
  }

  /** Waits until a fault has caught a call. */
  caught({ id }, times = 1) {
    return waitFor(async () => {
      expect((await this.#get("faults")).find((fault) => fault.id === id).hits).toBeGreaterThanOrEqual(times);
    });
  }

  release() {
    return sandbox("POST", "faults/release", { account: this.name });
  }

  heal() {
    return sandbox("DELETE", `faults?account=${this.name}`);
  }

  calls(filter?) {
    return this.#get("calls", filter);
  }

  async stockCalls() {
    return (await this.calls({ path: this.paths.stock })).filter(
      (call) => call.method === this.paths.stockMethod,
    );
  }

  counters() {
    return this.#get("counters");
  }

  /** The values that writes through the API have set, oldest first. */
  async written(sku, kind = "stock") {
    const changes = await this.#get("changes", { sku });
    return changes
      .filter((change) => change.cause === "api" && change.kind === kind)
      .map((change) => change.to);
  }
}
