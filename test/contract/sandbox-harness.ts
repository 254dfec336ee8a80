import { type Sandbox, startSandbox } from "@shelfsync/sandbox";

import { operationsNotCalled, type RecordedCall, replyViolations, testWithSpecs } from "./specs";
import type { Vendor } from "./specs/vendor";
import { START_MS } from "./support/time";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests read raw wire bodies
export type Wire = any;
export interface Answer {
  status: number;
  headers: Headers;
  body: Wire;
}

export async function send(url: string, method: string, body?: unknown, headers = {}): Promise<Answer> {
  const response = await fetch(url, {
    method,
    body: JSON.stringify(body),
    headers: { "content-type": "application/json", ...headers },
  });
  const text = await response.text();
  return {
    status: response.status,
    headers: response.headers,
    body: /^[[{]/.test(text) ? JSON.parse(text) : text,
  };
}

/** A fresh sandbox for each test, with one account named "shop" and a clock that only the test moves. */
export class Harness {
  nowMs = 0;
  account: Wire;
  offers: Record<string, Wire> = {};
  private sandbox!: Sandbox;
  private readonly calls: RecordedCall[] = [];

  constructor(private readonly marketplace: string) {
    beforeEach(async () => {
      this.nowMs = START_MS;
      this.sandbox = await startSandbox({ now: () => this.nowMs });
    });
    afterEach(async () => {
      this.calls.push(...(await this.control("GET", "/calls")));
      await this.sandbox.close();
    });
  }

  get url(): string {
    return this.sandbox.url;
  }

  get locationId(): number {
    return Number(this.account.locations[0].id);
  }

  at(offsetMs: number): string {
    return new Date(this.nowMs + offsetMs).toISOString();
  }

  async control(method: string, path: string, body?: unknown): Promise<Wire> {
    const answer = await send(`${this.url}/_sandbox${path}`, method, body);
    if (answer.status !== 200) throw new Error(`${answer.status} ${answer.body.error}`);
    return answer.body;
  }

  async open(
    settings = {},
    offers: object[] = [
      { sku: "A", quantity: 10 },
      { sku: "B", quantity: 10 },
    ],
  ): Promise<void> {
    this.account = await this.control("POST", "/accounts", {
      marketplace: this.marketplace,
      name: "shop",
      ...settings,
    });
    const added: Wire[] = await this.control("POST", "/offers", { account: "shop", offers });
    this.offers = Object.fromEntries(added.map((offer) => [offer.sku, offer.ids]));
  }

  shown = async (sku = "A"): Promise<Wire> =>
    (await this.control("GET", `/offers?account=shop&sku=${sku}`))[0];
  edit = (fields: object): Promise<Wire> =>
    this.control("PATCH", "/offers", { account: "shop", sku: "A", ...fields });
  buy = (quantity: number, fields = {}): Promise<Wire> =>
    this.control("POST", "/orders", { account: "shop", sku: "A", quantity, ...fields });
  act = (order: Wire, action: string, fields = {}): Promise<Wire> =>
    this.control("POST", "/orders/actions", { account: "shop", order: order.id, action, ...fields });
  fault = (fields: object): Promise<Wire> => this.control("POST", "/faults", { account: "shop", ...fields });

  /** Goes last in a file, as it judges the calls of the tests before it. */
  testRepliesAgainstSpecs(toCover?: { vendor: Vendor; operations: RegExp }): void {
    testWithSpecs("every reply above fits the vendor's spec (needs SHELFSYNC_SHARED_DIR)", () => {
      const violations = this.calls
        .flatMap(replyViolations)
        .filter((text) => !text.endsWith("unknown operation"));
      expect([...new Set(violations)]).toEqual([]);
      if (toCover)
        expect(
          operationsNotCalled(this.calls, toCover.vendor).filter((name) => toCover.operations.test(name)),
        ).toEqual([]);
    });
  }
}
