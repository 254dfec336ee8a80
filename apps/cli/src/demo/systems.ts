// The sellers' own systems. Each learns of a count in its own way, and only its source brings that to Shelfsync.

import type { Body } from "@shelfsync/client";

import { api, apiSettings } from "../api";
import { offersXml, OneC } from "./one-c";
import type { Sandbox } from "./sandbox";
import type { DemoSeller } from "./sellers";

type Count = DemoSeller["products"][number] & { readonly onHand: number };

export interface System {
  /** As the demo's output calls it. */
  readonly name: string;
  /** Fills it with its first counts, and adds its source. */
  connect(counts: readonly Count[]): Promise<void>;
  record(count: Count): Promise<void>;
}

const FEED_HEADER = "sku,on_hand";
const MOYSKLAD_PRICE_TYPE = "Цена продажи";

const paramsOf = ({ id, source }: DemoSeller): { tenant: string; source: string } => ({
  tenant: id,
  source: source ?? "",
});

async function addSource(
  seller: DemoSeller,
  body: Body<"PUT /tenants/:tenant/sources/:source">,
): Promise<void> {
  await api("PUT /tenants/:tenant/sources/:source", { params: paramsOf(seller), body });
}

function oneC(seller: DemoSeller): System {
  async function send(counts: readonly Count[]): Promise<void> {
    const { url, key } = await apiSettings();
    const offers = counts.map(({ sku, title, onHand }) => ({
      id: sku,
      article: sku,
      name: title,
      total: onHand,
    }));
    await new OneC(`${url}/v1/tenants/${seller.id}/commerceml`, key).sendCatalog(
      { "offers.xml": offersXml(offers) },
      { zip: true },
    );
  }
  // Its first call adds the source.
  return { name: "1C", connect: send, record: (count) => send([count]) };
}

function feed(seller: DemoSeller, sandbox: Sandbox): System {
  const name = `${seller.id}.csv`;
  const rowOf = ({ sku, onHand }: Count): string => `${sku},${onHand}`;
  const publish = (rows: readonly string[]): Promise<void> =>
    sandbox.putFile(name, [FEED_HEADER, ...rows, ""].join("\n"));
  return {
    name: "the feed",
    async connect(counts) {
      await publish(counts.map(rowOf));
      await addSource(seller, {
        kind: "feed",
        url: `https://garden.example/${name}`,
        sandbox: true,
        everySeconds: 60,
      });
    },
    async record(count) {
      // The other rows may be a visitor's.
      const [header, ...rows] = (await sandbox.file(name)).trimEnd().split(/\r?\n/);
      const others = header === FEED_HEADER ? rows.filter((row) => !row.startsWith(`${count.sku},`)) : [];
      await publish([...others, rowOf(count)].toSorted());
      await api("POST /tenants/:tenant/sources/:source/run", { params: paramsOf(seller) });
    },
  };
}

function moysklad(seller: DemoSeller, sandbox: Sandbox): System {
  const account = `${seller.id}-moysklad`;
  return {
    name: "MoySklad",
    async connect(counts) {
      const { token } = await sandbox.ensureAccount("moysklad", account, 1);
      const items = counts.map(({ sku, title, price, onHand }) => ({
        key: sku,
        name: title,
        prices: { [MOYSKLAD_PRICE_TYPE]: price * 100 },
        stock: { main: onHand },
      }));
      await sandbox.editItems(account, items);
      await addSource(seller, { kind: "moysklad", token, sandbox: true, everySeconds: 10 });
    },
    record: ({ sku, onHand }) => sandbox.editItems(account, [{ key: sku, stock: { main: onHand } }]),
  };
}

/** By the id of the source. */
export const SYSTEMS = { "1c": oneC, feed, moysklad };
