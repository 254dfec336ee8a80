// Serves a vendor call: finds the seller, runs the vendor's own checks, applies a fault if one is set, answers and logs.
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";

import { type Call, type Reply, replyOrRefusal } from "./call";
import { serveConsent } from "./consent";
import type { Fault } from "./faults";
import { parseJson, stringifyJson } from "./json";
import type { LoggedCall, Logs } from "./logs";
import type { Admission, Simulator } from "./simulator";
import { iso, SECOND_MS } from "./time";
import type { Seller, World } from "./world";

const GARBAGE = "<html><body>Something went wrong";

export function serveVendors(app: FastifyInstance, world: World): void {
  // A malformed body is for the simulator to refuse, in the vendor's words.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "string" }, (_request, text, done) => done(null, text));
  for (const simulator of world.simulators) {
    if (simulator.consentPage) serveConsent(app, world, simulator, simulator.consentPage);
    for (const host of simulator.hosts) {
      app.all(`/${host}/*`, (request, response) => {
        new Exchange(world, simulator, readCall(world, host, request), request, response).start();
      });
    }
  }
}

function readCall(world: World, host: string, request: FastifyRequest): Call {
  return {
    host,
    method: request.method,
    path: request.url.slice(host.length + 1).replace(/\?.*/s, ""),
    query: { ...(request.query as object) },
    headers: request.headers,
    body: typeof request.body === "string" && request.body !== "" ? jsonOrText(request.body) : undefined,
    arrivalKey: world.nextKey(),
    ignored: false,
    surviving: <Item>(items: Item[]) => items,
  };
}

function jsonOrText(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

function losingItem(call: Call, sku: string | undefined): Call {
  const surviving = <Item>(
    items: Item[],
    skuOf = (item: Item): unknown => (item as { sku: string }).sku,
  ): Item[] => (sku === undefined ? items.slice(1) : items.filter((item) => skuOf(item) !== sku));
  return { ...call, surviving };
}

class Exchange {
  private readonly seller: Seller | undefined;
  private readonly entry: LoggedCall;
  private logged = false;
  private end: (() => void) | undefined;

  constructor(
    private readonly world: World,
    private readonly simulator: Simulator,
    private readonly call: Call,
    private readonly request: FastifyRequest,
    private readonly response: FastifyReply,
  ) {
    const { host, method, path, query, body, arrivalKey } = call;
    this.seller = world.sellerWithId(simulator, simulator.sellerIdOf(call));
    this.entry = {
      seq: arrivalKey,
      at: iso(world.now()),
      account: this.seller?.account.row.name ?? null,
      host,
      method,
      path,
      query,
      requestBody: body,
      status: null,
      reply: undefined,
    };
  }

  start(): void {
    const { seller, call } = this;
    if (!seller) {
      this.send(this.simulator.unknownSeller(call));
      return;
    }
    const admission = seller.shop.admit(call);
    if ("refusal" in admission) {
      if (admission.refusal.status === this.simulator.throttled(0).status)
        seller.account.logs.counters.tooManyRequests++;
      this.send(admission.refusal);
      return;
    }
    this.end = () => admission.end?.();
    this.response.raw.once("close", () => this.finish());
    const fault = this.world.faults.match(seller.account.row.name, call);
    this.entry.fault = fault?.kind;
    const reply = fault ? this.applyFault(fault, seller, admission) : this.answer(admission, call);
    if (reply) this.send(finished(admission, reply));
    else this.log(0);
  }

  /** Gives nothing if the call is left waiting. */
  private applyFault(fault: Fault, seller: Seller, admission: Admitted): Reply | undefined {
    const { call, simulator } = this;
    const { faults } = this.world;
    switch (fault.kind) {
      case "status":
        return fault.body === undefined
          ? simulator.error(call, fault.status, "Internal error")
          : { status: fault.status, body: fault.body };
      case "throttle":
        return simulator.throttled(fault.retryAfterSeconds * SECOND_MS);
      case "echo-credentials": {
        const secrets = Object.values(seller.account.row.credentials.values).join(" ");
        return simulator.error(call, fault.status, `Could not serve the request made with ${secrets}`);
      }
      case "garbage":
        this.answer(admission, call);
        return { status: 200, body: GARBAGE };
      case "ignore":
        return this.answer(admission, { ...call, ignored: true });
      case "omit-item":
        return this.answer(admission, losingItem(call, fault.sku));
      case "hang":
        faults.wait(fault, () => this.drop());
        return undefined;
      case "hold":
        faults.wait(fault, () => this.send(finished(admission, this.answer(admission, call))));
        return undefined;
      case "late-apply": {
        const apply = (): void => {
          this.answer(admission, call);
          this.world.store.flush();
        };
        faults.wait(fault, apply, fault.delayMs);
        if (fault.connection === "drop") this.drop();
        return undefined;
      }
    }
  }

  private answer(admission: Admitted, call: Call): Reply {
    this.seller?.account.agenda.settle();
    return replyOrRefusal(() => this.logs().serving(call.arrivalKey, () => admission.answer(call)));
  }

  private send({ status, headers, body }: Reply): void {
    this.finish();
    const text =
      typeof body === "string" || body === undefined || Buffer.isBuffer(body) ? body : stringifyJson(body);
    this.entry.status = status;
    this.entry.reply = Buffer.isBuffer(body) ? `${body.length} bytes` : body;
    this.log(text?.length ?? 0);
    this.world.store.flush();
    if (text !== undefined) this.response.type("application/json");
    void this.response
      .code(status)
      .headers(headers ?? {})
      .send(text);
  }

  private finish(): void {
    this.end?.();
    this.end = undefined;
  }

  private drop(): void {
    this.response.hijack();
    this.request.raw.socket.destroy();
  }

  private logs(): Logs {
    return this.seller?.account.logs ?? this.world.strayLogs;
  }

  private log(replyBytes: number): void {
    if (this.logged) return;
    this.logged = true;
    const logs = this.logs();
    logs.counters.total++;
    logs.calls.add(this.entry, replyBytes + Number(this.call.headers["content-length"] ?? 0));
  }
}

type Admitted = Exclude<Admission, { refusal: Reply }>;

const finished = (admission: Admitted, reply: Reply): Reply => admission.finish?.(reply) ?? reply;
