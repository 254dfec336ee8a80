import { type Call, Refusal, type Reply, withHeaders } from "../core/call";
import type { Admission } from "../core/simulator";
import { campaignsOf } from "./campaigns";
import type { Business, Campaign } from "./settings";
import { failure, limitHeaders, type Operation, type Operations, type Quota } from "./wire";

export const invalidKey = (): Reply => failure(401, "Api-Key token is invalid");

const MAX_PARALLEL = 4;
const MAX_BODY_BYTES = 512 * 1024;
const PDF = { "content-type": "application/pdf" };
const ENTITY = /^(\/v\d\/(businesses|campaigns)\/)(\d+)/;

interface Allowance {
  readonly granted: boolean;
  readonly headers: Record<string, string>;
}

/** Checks the key, the route and both kinds of limit. Each limit is kept per business or campaign in the URL. */
export class Gate {
  private readonly inFlight = new Map<string, number>();
  private readonly spent = new Map<string, { atMs: number; cost: number }[]>();

  constructor(
    private readonly account: Business,
    private readonly operations: Operations,
  ) {}

  admit(call: Call): Admission {
    const { row } = this.account;
    if (row.revoked || call.headers["api-key"] !== row.credentials.values.apiKey)
      return { refusal: invalidKey() };
    const route = `${call.method} ${call.path.replaceAll(/\/\d+(?=\/|$)/g, "/{id}")}`;
    const operation = this.operations[route];
    if (!operation) return { refusal: failure(404, "Resource not found") };

    const [, , kind = "key", id = ""] = ENTITY.exec(call.path) ?? [];
    const campaign = campaignsOf(this.account).find((each) => String(each.id) === id);
    const refusal = this.refuseEntity(kind, id, campaign) ?? this.refuseCall(operation, call);
    if (refusal) return { refusal };

    const entity = `${kind} ${id}`;
    const parallel = operation.parallel ?? MAX_PARALLEL;
    const crowded = (this.inFlight.get(entity) ?? 0) >= parallel;
    const cost = crowded ? 0 : (operation.quota.cost?.(call) ?? 1);
    const { granted, headers } = this.spend(`${entity} ${route}`, operation.quota, cost);
    if (crowded || !granted) {
      const limit = crowded ? `'${parallel}' parallel requests` : `requests for resource '${route}'`;
      return { refusal: withHeaders(failure(420, `Hit rate limit of ${limit} for ${entity}`), headers) };
    }

    this.count(entity, 1);
    const named = (): Campaign => {
      if (!campaign) throw new Refusal(failure(404, `Campaign not found '${id}'`));
      return campaign;
    };
    return {
      answer(admitted) {
        const body = operation.run(admitted, named);
        return { status: 200, body, headers: Buffer.isBuffer(body) ? PDF : undefined };
      },
      finish: (reply) => (reply.status === 420 ? reply : withHeaders(reply, headers)),
      end: () => this.count(entity, -1),
    };
  }

  private refuseEntity(kind: string, id: string, campaign: Campaign | undefined): Reply | undefined {
    if (kind === "campaigns") {
      if (!campaign) return failure(403, `No access to campaigns: '${id}'`);
      if (campaign.apiAvailability !== "AVAILABLE")
        return failure(403, `API for campaign '${id}' disabled due to inactivity`);
    }
    if (kind === "businesses") {
      if (id !== this.account.row.sellerId) return failure(403, "Access denied");
      if (campaignsOf(this.account).every((each) => each.apiAvailability !== "AVAILABLE"))
        return failure(403, `API for business '${id}' disabled because it has only disabled partners`);
    }
    return undefined;
  }

  private refuseCall({ scope, writes }: Operation, call: Call): Reply | undefined {
    const enough = ["ALL_METHODS", scope].flatMap((name) =>
      writes ? [name] : [name, `${name ?? ""}_READ_ONLY`],
    );
    if (scope && !this.account.behaviour.scopes.some((held) => enough.includes(held)))
      return failure(403, "Token does not have any of the scopes to access the API method");
    return Number(call.headers["content-length"] ?? 0) > MAX_BODY_BYTES
      ? failure(400, "The request is too big: Maximum allowed request size must be less than 512 KB")
      : undefined;
  }

  /** A sliding window, which is the strictest reading. The core's windows count only calls. */
  private spend(key: string, quota: Quota, cost: number): Allowance {
    const { behaviour, row, now } = this.account;
    const amount = behaviour.subscription === "MEDIUM" ? (quota.medium ?? quota.amount) : quota.amount;
    const [nowMs, windowMs] = [now(), quota.perMs / row.speed];
    const entries = (this.spent.get(key) ?? []).filter(({ atMs }) => atMs > nowMs - windowMs);
    const left = amount - entries.reduce((sum, entry) => sum + entry.cost, 0);
    const granted = cost <= left;
    if (granted) this.spent.set(key, [...entries, { atMs: nowMs, cost }]);

    let freed = 0;
    const awaited = entries.find((entry) => left + (freed += entry.cost) >= cost);
    const waitMs = (awaited?.atMs ?? nowMs) + windowMs - nowMs;
    return { granted, headers: limitHeaders(amount, granted ? left - cost : 0, nowMs, waitMs) };
  }

  private count(entity: string, change: number): void {
    this.inFlight.set(entity, (this.inFlight.get(entity) ?? 0) + change);
  }
}
