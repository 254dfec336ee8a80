// Plays 1C's side of the exchange with a site. It shares no code with the server, so one misreading cannot hide on both sides.

import { buffer } from "node:stream/consumers";

import { escape } from "es-toolkit";
import { ZipFile } from "yazl";

export interface OneCOffer {
  readonly id: string;
  readonly article?: string;
  readonly name?: string;
  /** In major units, by the name of the price type. */
  readonly prices?: Readonly<Record<string, number | string>>;
  readonly total?: number;
  /** By the name of the warehouse. */
  readonly stock?: Readonly<Record<string, number>>;
}

type Query = Readonly<Record<string, string>>;

const tag = (name: string, value: string | number | undefined): string =>
  value === undefined ? "" : `<${name}>${escape(String(value))}</${name}>`;
const idOf = (name: string): string => Buffer.from(name).toString("hex");
const head = ({ id, article, name }: OneCOffer): string =>
  tag("Ид", id) + tag("Артикул", article) + tag("Наименование", name);
const file = (content: string, date: string): string =>
  `\uFEFF<?xml version="1.0" encoding="UTF-8"?>
<КоммерческаяИнформация xmlns="urn:1C.ru:commerceml_2" ВерсияСхемы="2.07" ДатаФормирования="${date}">
${content}
</КоммерческаяИнформация>`;

export const importXml = (products: readonly OneCOffer[], date = new Date().toISOString()): string =>
  file(
    `<Каталог><Товары>${products.map((each) => `<Товар>${head(each)}</Товар>`).join("\n")}</Товары></Каталог>`,
    date,
  );

export function offersXml(
  offers: readonly OneCOffer[],
  date = new Date().toISOString(),
  currency = "RUB",
): string {
  const declare = (name: string, field: "prices" | "stock"): string =>
    [...new Set(offers.flatMap((offer) => Object.keys(offer[field] ?? {})))]
      .map((each) => `<${name}>${tag("Ид", idOf(each))}${tag("Наименование", each)}</${name}>`)
      .join("");
  const rows = offers.map((offer) => {
    const prices = Object.entries(offer.prices ?? {}).map(
      ([type, amount]) =>
        `<Цена>${tag("ИдТипаЦены", idOf(type))}${tag("ЦенаЗаЕдиницу", amount)}${tag("Валюта", currency)}</Цена>`,
    );
    const stock = Object.entries(offer.stock ?? {}).map(
      ([warehouse, units]) => `<Склад ИдСклада="${idOf(warehouse)}" КоличествоНаСкладе="${units}"/>`,
    );
    return `<Предложение>${head(offer)}<Цены>${prices.join("")}</Цены>${tag("Количество", offer.total)}${stock.join("")}</Предложение>`;
  });
  return file(
    `<ПакетПредложений><ТипыЦен>${declare("ТипЦены", "prices")}</ТипыЦен><Склады>${declare("Склад", "stock")}</Склады>
<Предложения>${rows.join("\n")}</Предложения></ПакетПредложений>`,
    date,
  );
}

export function zipOf(files: Readonly<Record<string, string | Buffer>>): Promise<Buffer> {
  const zip = new ZipFile();
  for (const [name, content] of Object.entries(files)) zip.addBuffer(Buffer.from(content), name);
  zip.end();
  return buffer(zip.outputStream);
}

export class OneC {
  #cookie = "";

  /** `url` ends in /commerceml. */
  constructor(
    private readonly url: string,
    private readonly apiKey: string,
  ) {}

  /** Gives the reply's text, and throws on a failure. */
  async call(query: Query, body?: Buffer): Promise<string> {
    const basic = `Basic ${Buffer.from(`1c:${this.apiKey}`).toString("base64")}`;
    const reply = await fetch(`${this.url}?${new URLSearchParams(query).toString()}`, {
      method: body ? "POST" : "GET",
      headers: query.mode === "checkauth" ? { authorization: basic } : { cookie: this.#cookie },
      body: body && new Uint8Array(body),
    });
    const [, charset] = /charset=(\S+)/.exec(reply.headers.get("content-type") ?? "") ?? [];
    const text = new TextDecoder(charset).decode(await reply.arrayBuffer());
    if (!reply.ok || text.startsWith("failure"))
      throw new Error(`1C's ${query.mode ?? ""} got ${reply.status}: ${text}`);
    return text;
  }

  /** Gives the most bytes that a part may have. */
  async begin(type: "catalog" | "sale"): Promise<number> {
    this.#cookie = (await this.call({ type, mode: "checkauth" })).split("\n").slice(1, 3).join("=");
    return Number(/^file_limit=(\d+)$/m.exec(await this.call({ type, mode: "init" }))?.[1]);
  }

  /** Gives the last reply. */
  async import(filename: string): Promise<string> {
    for (;;) {
      const reply = await this.call({ type: "catalog", mode: "import", filename });
      if (!reply.startsWith("progress")) return reply;
    }
  }

  /** A whole exchange. Gives the last reply for each file. */
  async sendCatalog(
    files: Readonly<Record<string, string | Buffer>>,
    { zip = false, partBytes = Infinity } = {},
  ): Promise<string[]> {
    const step = Math.min(partBytes, await this.begin("catalog"));
    for (const [filename, content] of Object.entries(zip ? { "v8_1.zip": await zipOf(files) } : files)) {
      const bytes = Buffer.from(content);
      for (let at = 0; at < bytes.length; at += step)
        await this.call({ type: "catalog", mode: "file", filename }, bytes.subarray(at, at + step));
    }
    const replies: string[] = [];
    for (const filename of Object.keys(files)) replies.push(await this.import(filename));
    await this.call({ type: "catalog", mode: "complete" });
    return replies;
  }

  /** Gives the XML of the orders that it has yet to confirm. */
  async queryOrders(): Promise<string> {
    await this.begin("sale");
    return this.call({ type: "sale", mode: "query" });
  }

  confirmOrders(): Promise<string> {
    return this.call({ type: "sale", mode: "success" });
  }
}
