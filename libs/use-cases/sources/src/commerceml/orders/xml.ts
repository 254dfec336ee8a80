// Orders as CommerceML documents. The account stands as the buyer, as nothing is known of the real one (G12).

import { formatAmount } from "@shelfsync/domain";
import { escape, sumBy } from "es-toolkit";

import type { GivenOrder } from "./queries";

const UPPER_HALF = new TextDecoder("windows-1251").decode(
  Uint8Array.from({ length: 128 }, (_, index) => 128 + index),
);
const PIECE =
  '<БазоваяЕдиница Код="796" НаименованиеПолное="Штука" МеждународноеСокращение="PCE">шт</БазоваяЕдиница>';

/** XML 1.0 has no way to write most control characters. */
const textOf = (value: string): string =>
  escape(value.toWellFormed().replaceAll(/[\p{Cc}\uFFFE\uFFFF]/gu, " "));
const tag = (name: string, ...content: string[]): string => `<${name}>${content.join("")}</${name}>`;
const fields = (values: Record<string, string | number | null>): string =>
  Object.entries(values)
    .map(([name, value]) => (value === null ? "" : tag(name, textOf(String(value)))))
    .join("");
const details = (values: Record<string, string>): string =>
  tag(
    "ЗначенияРеквизитов",
    ...Object.entries(values).map(([name, value]) =>
      tag("ЗначениеРеквизита", fields({ Наименование: name, Значение: value })),
    ),
  );

export function ordersXml(
  orders: readonly GivenOrder[],
  {
    currency,
    timeZone,
    now,
    isForBitrix,
  }: { currency: string; timeZone: string; now: Date; isForBitrix: boolean },
): { xml: Buffer; encoding: string } {
  const encoding = isForBitrix ? "UTF-8" : "windows-1251";
  const text = [
    `<?xml version="1.0" encoding="${encoding}"?>`,
    `<КоммерческаяИнформация ВерсияСхемы="${isForBitrix ? "2.08" : "2.05"}" ДатаФормирования="${now.toLocaleString("sv", { timeZone }).replace(" ", "T")}">`,
    ...orders
      .map((order) => documentOf(order, currency))
      .map((each) => (isForBitrix ? tag("Контейнер", each) : each)),
    "</КоммерческаяИнформация>",
  ].join("\n");
  return { encoding, xml: isForBitrix ? Buffer.from(text) : inWindows1251(text) };
}

function inWindows1251(text: string): Buffer {
  const bytes = text.replaceAll(/\P{ASCII}/gu, (character) => {
    const index = UPPER_HALF.indexOf(character);
    return index < 0 ? `&#${character.codePointAt(0) ?? 0};` : String.fromCodePoint(128 + index);
  });
  return Buffer.from(bytes, "latin1");
}

function documentOf(
  { account, orderId, status, placedAt, lines }: GivenOrder,
  sellersCurrency: string,
): string {
  const currency = lines.find((line) => line.currency)?.currency ?? sellersCurrency;
  // The units of a split order go on in its parts, which are orders of their own.
  const isCancelled = status === "split" || lines.every(({ open, shipped }) => open + shipped === 0);
  const goods = lines
    .map((line) => ({
      ...line,
      quantity: isCancelled ? line.ordered : line.open + line.shipped,
      priceMinor: line.unitPriceMinor ?? 0,
    }))
    .filter(({ quantity }) => quantity > 0);
  const state = isCancelled
    ? "Отменен"
    : status === "delivered"
      ? "Доставлен"
      : lines.some(({ open }) => open > 0)
        ? "Новый"
        : "Отгружен";
  return tag(
    "Документ",
    fields({
      Ид: `${account}/${orderId}`,
      Номер: orderId,
      Дата: placedAt.slice(0, 10),
      ХозОперация: "Заказ товара",
      Роль: "Продавец",
      Валюта: currency,
      Курс: currency === sellersCurrency ? 1 : null,
      Сумма: formatAmount(
        sumBy(goods, ({ quantity, priceMinor }) => quantity * priceMinor),
        currency,
      ),
    }),
    tag(
      "Контрагенты",
      tag(
        "Контрагент",
        fields({ Ид: account, Наименование: account, ПолноеНаименование: account, Роль: "Покупатель" }),
      ),
    ),
    fields({ Время: placedAt.slice(11) }),
    tag(
      "Товары",
      ...goods.map(({ itemId, sku, offerId, title, quantity, priceMinor }) =>
        tag(
          "Товар",
          fields({
            Ид: itemId ?? sku ?? offerId,
            Артикул: sku ?? offerId,
            Наименование: title ?? sku ?? offerId,
          }),
          PIECE,
          details({ ВидНоменклатуры: "Товар", ТипНоменклатуры: "Товар" }),
          fields({
            ЦенаЗаЕдиницу: formatAmount(priceMinor, currency),
            Количество: quantity,
            Сумма: formatAmount(quantity * priceMinor, currency),
          }),
        ),
      ),
    ),
    details({ Отменен: String(isCancelled), "Статус заказа": state }),
  );
}
