import { z } from "zod";

const account = z.object({ credentials: z.record(z.string(), z.string()) });
const offers = z.array(z.object({ account: z.string(), sku: z.string(), quantity: z.number() }));
const part = z.object({ lines: z.array(z.object({ sku: z.string() })) });
const orders = z.array(z.object({ id: z.string(), account: z.string(), parts: z.array(part) }));

/** The sandbox's control API, as far as the demo uses it. */
export class Sandbox {
  constructor(private readonly url: string) {}

  /** Gives its credentials. */
  async ensureAccount(marketplace: string, name: string, speed: number): Promise<Record<string, string>> {
    await this.#call("accounts", { marketplace, name, speed });
    return account.parse(await this.#call(`accounts/${name}`)).credentials;
  }

  async addOffers(name: string, added: readonly { sku: string; priceMinor: number }[]): Promise<void> {
    await this.#call("offers", { account: name, offers: added });
  }

  async offers(filter: { sku: string } | { account: string }): Promise<z.infer<typeof offers>> {
    return offers.parse(await this.#call(`offers?${new URLSearchParams(filter).toString()}`));
  }

  /** Oldest first. */
  async unpackedOrders(name: string): Promise<z.infer<typeof orders>> {
    return orders.parse(await this.#call(`orders?account=${name}&unpacked=true`));
  }

  /** The order's id, unless the offer sold out first. */
  async buy(name: string, sku: string, quantity: number): Promise<string | undefined> {
    return z
      .object({ id: z.string() })
      .optional()
      .parse(await this.#call("orders", { account: name, sku, quantity }))?.id;
  }

  async act(order: { id: string; account: string }, action: "deliver" | "cancel"): Promise<void> {
    await this.#call("orders/actions", { account: order.account, order: order.id, action });
  }

  /** In a simulated MoySklad. */
  async editItems(name: string, items: readonly object[]): Promise<void> {
    await this.#call(`accounts/${name}/actions/items`, { items });
  }

  /** Empty if there is none. */
  async file(name: string): Promise<string> {
    const reply = await fetch(`${this.url}/_sandbox/files/${name}`);
    const content = await reply.text();
    return reply.ok ? content : "";
  }

  async putFile(name: string, body: string): Promise<void> {
    const reply = await fetch(`${this.url}/_sandbox/files/${name}`, { method: "PUT", body });
    const answer = await reply.text();
    if (!reply.ok) throw new Error(`The sandbox answered ${name} with ${reply.status}: ${answer}`);
  }

  /** Undefined for a conflict: the thing exists already, or its state does not allow this. */
  async #call(path: string, body?: object): Promise<unknown> {
    const post = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    };
    const reply = await fetch(`${this.url}/_sandbox/${path}`, body && post);
    const answer: unknown = await reply.json();
    if (reply.status === 409) return undefined;
    if (!reply.ok)
      throw new Error(`The sandbox answered ${path} with ${reply.status}: ${JSON.stringify(answer)}`);
    return answer;
  }
}
