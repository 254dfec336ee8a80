import { api } from "../support/api";
import { launchBrowser, openConsole, operating } from "../support/browser";
import { emptyShop } from "../support/shop";

let browser;
beforeAll(async () => (browser = await launchBrowser()), 400_000);
afterAll(() => browser?.close());

async function openWith(permissions, locale) {
  const shop = await emptyShop();
  await shop.addProducts({ OVEN: 10 }, 129_950);
  const key = await api("POST", "/keys", { name: "staff", scope: "tenant", tenant: shop.id, permissions });
  const { page, faults } = await openConsole(browser, `#key=${key.secret}`, locale);
  return { shop, page, faults, ...operating(page) };
}

test.concurrent("a warehouse's key gets three pages in the browser's Russian, and sets stock", async () => {
  const { shop, page, faults, within, follow, press, field, sees } = await openWith(
    ["stock", "orders"],
    "ru-RU",
  );
  await within("heading", "К отгрузке").waitFor();
  await within("link", "Товары").waitFor();
  expect(await page.locator("aside a").allTextContents()).toEqual(["Товары", "К отгрузке", "Заказы"]);
  expect(await page.locator("html").getAttribute("lang")).toBe("ru");

  await follow("Товары");
  await follow("OVEN");
  await sees("У этого товара нет меток.");
  expect((await page.locator("main button").allInnerTexts()).map((text) => text.trim())).toEqual([
    "Задать остаток",
  ]);
  await press("Задать остаток");
  await field("Склад").selectOption("main");
  await field("На складе").fill("1 200");
  await page.keyboard.press("Enter");
  await shop.holds("OVEN", { onHand: 1200, reserved: 0 });
  expect(faults).toEqual([]);
});

test.concurrent("a chosen language is remembered, and in Dutch 1.299 is not taken for a price", async () => {
  const { shop, page, faults, follow, press, field, sees } = await openWith(["prices"], "en-US");
  await field("Language").waitFor();
  const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  expect(loaded.join()).not.toMatch(/all-(ru|nl)/);

  await field("Language").selectOption("Nederlands");
  await follow("Producten");
  await follow("OVEN");
  await press("Prijs wijzigen");
  expect(await field("Basisprijs").inputValue()).toBe("1299,50");
  await field("Basisprijs").fill("1.299");
  await press("Wijzigingen bekijken");
  await sees("op twee manieren te lezen");
  await field("Basisprijs").fill("1299,95");
  await press("Wijzigingen bekijken");
  await sees("1.299,95");
  await press("Wijzigingen opslaan");
  await shop.has("SELECT list_price_minor::int AS price FROM catalog.products WHERE tenant_id = $1", [
    { price: 129_995 },
  ]);
  expect(faults).toEqual([]);
});
