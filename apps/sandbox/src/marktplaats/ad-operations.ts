import { type Call, ok, type Reply } from "../core/call";
import { takePage } from "../core/sorted-index";
import { iso, MINUTE_MS } from "../core/time";
import { type AdInput, parseAd, type UserStatus, userStatus } from "./ad-input";
import { type Ad, type Ads, publicIdOf, updated } from "./ads";
import { campaignIdOf } from "./categories";
import type { MarktplaatsAccount } from "./settings";
import { BASE_PATH, Invalid, limitOf, newId, notFound, type Operation } from "./wire";

const IMAGE_DOWNLOAD_MS = MINUTE_MS;
const DEFAULT_STATUSES = { all: undefined, running: ["ACTIVE", "DOMAIN_PENDING", "SUSPENDED_BY_CS"] };

type Write = { readonly id: number } & ({ readonly input: AdInput } | { readonly status: UserStatus });

/** A list is separated by commas. Of a repeated name, only the first counts. */
const listIn = (call: Call, name: string): string[] | undefined =>
  call.query[name] === undefined ? undefined : [call.query[name]].flat().map(String)[0]?.split(",");

const saves = (call: Call): boolean => !call.ignored && call.query._validate !== "true";

const downloadOf = (src: string): string => (URL.parse(src)?.hostname.endsWith(".invalid") ? "ERROR" : "OK");

function found(ad: Ad | undefined): Ad {
  if (!ad) throw notFound();
  return ad;
}

export function adOperations(account: MarktplaatsAccount, ads: Ads): Operation[] {
  const schedule = account.agenda.define("ad", (write: Write, atMs) => {
    const ad = ads.withId(write.id);
    if (!ad || ads.wishOf(ad) === "DELETED") return;
    if ("input" in write) ads.replace(ad, write.input, atMs);
    else ads.setStatus(ad, write.status, atMs);
  });

  function shape(ad: Ad, wish?: UserStatus): object {
    const { body } = ad;
    const id = publicIdOf(ad);
    const hasImages = account.now() - ad.updatedMs >= IMAGE_DOWNLOAD_MS / account.row.speed;
    return {
      ...structuredClone(body),
      id,
      status: ads.statusOf(ad, wish),
      campaignId: body.campaignId ?? campaignIdOf(account),
      dateCreated: iso(ad.createdMs),
      dateLastUpdated: iso(ad.updatedMs),
      links: { ...body.links, self: `${BASE_PATH}/ad/${id}` },
      images: body.images.map(({ src }) => ({ src, status: hasImages ? downloadOf(src) : "PENDING" })),
      budgets: {
        daily: { ...body.budgets.daily, spentMicros: "0" },
        total: { ...body.budgets.total, spentMicros: "0" },
      },
      shippingOptions: body.shippingOptions.map((option) =>
        option.type === "SHIP"
          ? { type: "SHIP", time: option.time, [account.behaviour.shippingCostField]: option.costCents }
          : option,
      ),
    };
  }

  function list(call: Call): Reply {
    const ids = listIn(call, "adIds");
    const statuses = listIn(call, "status") ?? DEFAULT_STATUSES[account.behaviour.unfilteredList];
    const sinceMs = Date.parse(listIn(call, "changedSince")?.[0] ?? iso(0));
    const afterId = Number(Buffer.from(listIn(call, "pageToken")?.[0] ?? "", "base64").toString());
    const named = ids && [...new Set(ids)].flatMap((id) => ads.withPublicId(id) ?? []);
    const matches = (named?.sort((a, b) => a.id - b.id) ?? [...ads.byId.range()]).filter(
      (ad) => ad.updatedMs >= sinceMs && (statuses?.includes(ads.statusOf(ad)) ?? true),
    );
    const { items, hasNext } = takePage(
      matches.filter((ad) => ad.id > afterId),
      account.orderPageSize(limitOf(call, 100)),
    );
    return ok({
      ads: call.surviving(items, (ad) => ads.offerOf(ad).sku).map((ad) => shape(ad)),
      count: matches.length,
      nextPageToken: hasNext ? Buffer.from(String(items.at(-1)?.id)).toString("base64") : undefined,
    });
  }

  function create(call: Call): Reply {
    const input = parseAd(call.body);
    ads.check(undefined, input);
    const id = saves(call) ? publicIdOf(ads.create(input, account.now())) : newId(account, account.nextKey());
    return { status: 201, headers: { location: `${BASE_PATH}/ad/${id}` } };
  }

  /** Answers with the ad as it will be. A lost item leaves it as it is, and the reply shows that. */
  function accept(call: Call, ad: Ad, write: Write): Reply {
    if (call.surviving([ad], () => ads.offerOf(ad).sku).length === 0) return ok(shape(ad));
    const reply =
      "input" in write
        ? shape(
            { ...updated(ad), body: ads.bodyAfter(ad, write.input), updatedMs: account.now() },
            write.input.status,
          )
        : shape(ad, write.status);
    if (saves(call)) schedule(write, account.row.applyDelayMs);
    return ok(reply);
  }

  function replace(call: Call, [id]: string[]): Reply {
    const ad = found(ads.withPublicId(id));
    const input = parseAd(call.body);
    ads.check(ad, input);
    return accept(call, ad, { id: ad.id, input });
  }

  function setStatus(call: Call, [id, asked]: string[]): Reply {
    const ad = found(ads.withPublicId(id));
    const status = userStatus.safeParse(asked).data;
    if (!status) throw new Invalid(2001, "field 'status' has an invalid value", "status");
    ads.checkStatus(ad, status);
    const reply = accept(call, ad, { id: ad.id, status });
    return account.behaviour.statusReply === "ad" ? reply : ok({});
  }

  const media = "ad-v5";
  return [
    { method: "GET", path: /^\/ad$/, media: "ad.list-v5", run: list },
    { method: "POST", path: /^\/ad$/, media, run: create },
    {
      method: "GET",
      path: /^\/ad\/(\d+)$/,
      media,
      run: (_, [id]) => ok(shape(found(ads.withPublicId(id)))),
    },
    {
      method: "GET",
      path: /^\/ad\/byVendor\/([^/]+)$/,
      media,
      run: (_, [vendorId = ""]) => ok(shape(found(ads.withVendorId(vendorId)))),
    },
    { method: "PUT", path: /^\/ad\/(\d+)$/, media, run: replace },
    { method: "PUT", path: /^\/ad\/(\d+)\/status\/(\w+)$/, media, run: setStatus },
  ];
}
