import { count, dateTime, duration, headed, money, percent, words } from "./format";
import codes from "./language/codes/ru.json";
import common from "./language/ru.json";
import { speak, t } from "./language/text";

const spaced = (text) => text.replaceAll(/\s/g, " ");

test.each([
  ["en", "90,071,992,547,409.91 EUR; 1,299.500 KWD; 12,345; 2.5%; 5 Jan 2027, 14:30"],
  ["ru", "90 071 992 547 409,91 €; 1 299,500 KWD; 12 345; 2,5 %; 05.01.2027, 14:30"],
  ["nl", "€ 90.071.992.547.409,91; KWD 1.299,500; 12.345; 2,5%; 05-01-2027, 14:30"],
])("%s writes figures in its own way, and money to the last cent", (language, written) => {
  speak(language, {});
  const figures = [
    money(Number.MAX_SAFE_INTEGER, "EUR"),
    money(1_299_500, "KWD"),
    count(12_345),
    percent(2.5),
    dateTime("2027-01-05T14:30Z", "UTC"),
  ];
  expect(spaced(figures.join("; "))).toBe(written);
});

test("Russian has its plurals, its names for codes, and a heading for the API's sentence", () => {
  speak("ru", { ...common, ...codes });
  expect([2, 5, 21].map((days) => duration(days * 86_400))).toEqual(["2 дня", "5 дней", "21 день"]);
  expect(["on_hand", "never-heard-of"].map(words)).toEqual(["На складе", "Never heard of"]);
  expect(headed("forbidden", "This key may only read.")).toBe("Недостаточно прав. This key may only read.");
});

test("a translator's note is not shown, and a person's text stays text", () => {
  speak("en", {});
  expect(t("From // a date")).toBe("From");
  expect(t("Tags of {sku}", { sku: "<b>{n}'" })).toBe("Tags of <b>{n}'");
});
