// The daily files of exchange rates of the ECB and the Bank of Russia.
import { mapValues, range } from "es-toolkit";
import type { FastifyInstance } from "fastify";
import { z } from "zod";

import type { World } from "../core/world";

const HOUR_MS = 3_600_000;

const bank = z.enum(["ecb", "cbr"]);
type Bank = z.infer<typeof bank>;

const value = z.string().regex(/^\d+(\.\d+)?$/);
const change = z.strictObject({
  /** Null has it follow the clock again. */
  date: z.iso.date().nullable().optional(),
  /** Null withdraws a currency. */
  rates: z
    .record(
      z.string().regex(/^[A-Z]{3}$/),
      z.union([value, z.strictObject({ value, nominal: z.int().positive() })]).nullable(),
    )
    .default({}),
});

interface Published {
  readonly date: string | null;
  readonly rates: Readonly<Record<string, { value: string; nominal: number } | null>>;
}

const per = (nominal: number, text: string): { value: string; nominal: number } => ({ value: text, nominal });

const AT_FIRST: Record<Bank, Published["rates"]> = {
  ecb: { USD: per(1, "1.0850"), JPY: per(1, "162.50"), GBP: per(1, "0.85200"), PLN: per(1, "4.2750") },
  cbr: {
    USD: per(1, "92.0000"),
    EUR: per(1, "100.0000"),
    KZT: per(100, "18.5000"),
    UZS: per(10_000, "72.5000"),
  },
};

/** How many days old the newest file is, from Sunday on. Holidays are not simulated. */
const AGE_DAYS: Record<Bank, number[]> = { ecb: [2, 0, 0, 0, 0, 0, 1], cbr: [1, 2, 0, 0, 0, 0, 0] };

function dateOn(name: Bank, dayMs: number): string {
  const ageDays = AGE_DAYS[name][new Date(dayMs).getUTCDay()] ?? 0;
  return new Date(dayMs - ageDays * 24 * HOUR_MS).toISOString().slice(0, 10);
}

const WINDOWS_1251 = new TextDecoder("windows-1251").decode(Uint8Array.from(range(256)));

const ecbFile = (date: string, rates: Published["rates"]): string => `<?xml version="1.0" encoding="UTF-8"?>
<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01" xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref">
\t<gesmes:subject>Reference rates</gesmes:subject>
\t<gesmes:Sender><gesmes:name>European Central Bank</gesmes:name></gesmes:Sender>
\t<Cube>
\t\t<Cube time='${date}'>
${Object.entries(rates)
  .map(([code, rate]) => (rate ? `\t\t\t<Cube currency='${code}' rate='${rate.value}'/>\n` : ""))
  .join("")}\t\t</Cube>
\t</Cube>
</gesmes:Envelope>`;

function cbrFile(date: string, rates: Published["rates"]): Buffer {
  const rows = Object.entries(rates).map(([code, rate], index) =>
    rate
      ? `<Valute ID="R0${1000 + index}"><NumCode>${100 + index}</NumCode><CharCode>${code}</CharCode><Nominal>${rate.nominal}</Nominal>` +
        `<Name>Валюта ${code}</Name><Value>${rate.value}</Value><VunitRate>${Number((Number(rate.value) / rate.nominal).toPrecision(6))}</VunitRate></Valute>`
      : "",
  );
  const text =
    `<?xml version="1.0" encoding="windows-1251"?><ValCurs Date="${date.split("-").reverse().join(".")}" name="Foreign Currency Market">` +
    `${rows.join("").replaceAll(".", ",")}</ValCurs>`;
  return Buffer.from(Array.from(text, (character) => WINDOWS_1251.indexOf(character)));
}

const publishedBy = ({ store }: World, name: Bank): Published =>
  store.table<Published>("rates").rows.get(name) ?? { date: null, rates: AT_FIRST[name] };

export function controlRates(app: FastifyInstance, world: World): void {
  app.patch("/rates/:bank", (request) => {
    const name = z.object({ bank }).parse(request.params).bank;
    const former = publishedBy(world, name);
    const { date = former.date, rates } = change.parse(request.body);
    const given = mapValues(rates, (rate) => (typeof rate === "string" ? per(1, rate) : rate));
    const published = { date, rates: { ...former.rates, ...given } };
    world.store.table<Published>("rates").put(name, published);
    return published;
  });
}

export function serveBanks(app: FastifyInstance, world: World): void {
  app.get("/www.ecb.europa.eu/stats/eurofxref/eurofxref-daily.xml", (_request, response) => {
    const { date, rates } = publishedBy(world, "ecb");
    return response.type("text/xml").send(ecbFile(date ?? dateOn("ecb", world.now() - 15 * HOUR_MS), rates));
  });

  app.get<{ Querystring: { date_req?: string } }>(
    "/www.cbr.ru/scripts/XML_daily.asp",
    ({ query }, response) => {
      const { date, rates } = publishedBy(world, "cbr");
      // From 15:30 in Moscow, the newest file is tomorrow's.
      const newestMs = world.now() + 11.5 * HOUR_MS;
      const askedMs = Date.parse(query.date_req?.split("/").reverse().join("-") ?? "") || newestMs;
      const file = cbrFile(date ?? dateOn("cbr", Math.min(askedMs, newestMs)), rates);
      return response.type("application/xml; charset=windows-1251").send(file);
    },
  );
}
