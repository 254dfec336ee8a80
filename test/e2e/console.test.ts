import { randomBytes } from "node:crypto";

import { stackStatus, waitFor } from "../stack";
import { api } from "../support/api";
import { launchBrowser, openConsole, operating } from "../support/browser";
import { Channel, sandbox } from "../support/sandbox";
import { database, emptyShop } from "../support/shop";

const SPEED = 300;
const tenant = `shop-${randomBytes(4).toString("hex")}`;

let browser;
beforeAll(async () => (browser = await launchBrowser()), 400_000);
afterAll(() => browser?.close());

/** As a Russian Excel saves it. */
const priceList = (kettlePrice) => ({
  name: "прайс.csv",
  mimeType: "text/csv",
  buffer: Buffer.from(
    [
      "\ufeffПрайс-лист на декабрь;;;",
      ";;;",
      "Артикул;Название;Цена;Остаток",
      "OVEN/60;Духовка <b>60 см</b>;12 990,00;7",
      ";;;",
      `KETTLE-1;Чайник;${kettlePrice};12`,
      "MUG;Кружка;350;0",
    ].join("\r\n"),
  ),
});

test.concurrent(
  "an operator takes a seller from an untidy file to live, approves a price and stops it all",
  async () => {
    const ozon = new Channel(
      await sandbox("POST", "accounts", { marketplace: "ozon", name: `${tenant}-ozon`, speed: SPEED }),
    );
    await ozon.addOffers([
      { sku: "OVEN/60", quantity: 3, priceMinor: 1250000 },
      { sku: "kettle_1", quantity: 4, priceMinor: 500000 },
      { sku: "MUG", quantity: 9, priceMinor: 35000 },
      { sku: "SAMPLE", quantity: 1, priceMinor: 10000 },
    ]);
    const writes = async () =>
      (await sandbox("GET", `changes?account=${ozon.name}`)).filter(({ cause }) => cause === "api");
    const sellsFor = (sku, priceMinor) =>
      waitFor(async () => expect(await ozon.offer(sku)).toMatchObject({ priceMinor }));

    const { page, faults } = await openConsole(browser, `#key=${stackStatus().apiKey}`);
    const { within, press, follow, field, sees, row } = operating(page);
    try {
      await follow("Add seller");
      expect(page.url()).not.toContain(stackStatus().apiKey);
      await field("Name").fill("Северный дом");
      await field("ID").fill(tenant);
      await field("Currency").selectOption("RUB");
      await press("Add and continue");

      // A price that can be read in two ways stops the file.
      await field("File").setInputFiles(priceList("1,299"));
      await press("Preview");
      await sees("1,299", row("Line 6"));
      await field("File").setInputFiles(priceList("2 990"));
      await press("Preview");
      await sees("12,990.00 RUB", row("Духовка <b>60 см</b>"));
      expect((await api("GET", `/tenants/${tenant}/products`)).items).toEqual([]);
      await within("button", "Import 3 products").dblclick();
      await sees("Imported 3 products");
      expect((await api("GET", `/tenants/${tenant}/imports`)).items).toHaveLength(1);

      await follow("Next: Connect");
      await field("Marketplace").selectOption("Ozon");
      await page.getByLabel("in the sandbox").check();
      await field("Sandbox speed").fill(String(SPEED));
      await field("Client ID").fill(ozon.credentials.clientId);
      await field("API key").fill(ozon.credentials.apiKey);
      await press("Check and connect");
      await field("main feeds").selectOption(ozon.locations[0].id);
      await press("Review mappings");
      await sees(`main feeds ${ozon.locations[0].id}`, row("Warehouse mappings"));
      await press("Save changes");
      await press("Done");

      // Another visit finds its place from what the API knows.
      await page.goto(`${stackStatus().apiUrl}/#/sellers/${tenant}/onboarding`);
      await page.reload();
      await press("Pull offers");
      await row("kettle_1").getByRole("button", { name: "Link" }).click();
      await within("radio", /KETTLE-1/).check();
      await press("Link to this product");
      await row("SAMPLE").getByRole("checkbox").check();
      await press("Ignore");
      await sees("No offer is waiting for a decision");

      await follow(/^6 Go live/);
      await sees("Not yet", row("No other writer"));
      expect(await within("button", "Go live").isDisabled()).toBe(true);
      await follow(/^5 Dry run/);
      await press("Start the dry run");
      await sees("MUG", row("Goes to zero"));
      await sees("-40%", row("Large price move").filter({ hasText: "KETTLE-1" }));
      expect(await writes()).toEqual([]);

      await follow("Next: Go live");
      await press("Go live");
      await sees("1 figure going to zero");
      await sees("2 other figures that will change");
      await sees("1 price that will change at once");
      await press("Go live now");
      await sees("ozon is live for stock and prices");
      await ozon.shows({ "OVEN/60": 7, kettle_1: 12, MUG: 0, SAMPLE: 1 });
      await sellsFor("OVEN/60", 1299000);

      await waitFor(async () => expect((await api("GET", `/holds?tenant=${tenant}`)).items).toHaveLength(1));
      await follow("See how it fares");
      await follow("Price held");
      await row("KETTLE-1").getByRole("checkbox").check();
      await press("Approve");
      await sees("2,990.00 RUB", within("dialog", /Send 1 price/));
      await sellsFor("kettle_1", 500000);
      await press("Approve 1 price");
      await sellsFor("kettle_1", 299000);

      // Only this seller, as other tests share the stack.
      await press("Kill switch");
      await field("Reason").fill("Bad export");
      await press(`Stop all writes for seller ${tenant}`);
      await follow("Products");
      await follow("OVEN/60");
      await sees(`All writes are stopped for seller ${tenant}`);
      await press("Change price");
      await field("List price").fill("12,990");
      await press("Review changes");
      await sees("could be read in two ways");
      await page.keyboard.press("Escape");
      await press("Set stock");
      await field("On hand").fill("5");
      await page.keyboard.press("Enter");
      await sees("The kill switch is on", within("group", "Stock"));
      expect(await ozon.shown("OVEN/60")).toBe(7);

      await page.locator(".banner", { hasText: tenant }).getByRole("button", { name: "Resume" }).click();
      await within("dialog", "Resume?").getByRole("button", { name: "Resume" }).click();
      await ozon.shows({ "OVEN/60": 5 });
      await sees("In step", within("group", "Stock"));
      await sees("On hand 7 → 5", within("region", "History"));
    } finally {
      await database.rows("DELETE FROM catalog.account_credentials WHERE tenant_id = $1", [tenant]);
      expect(faults).toEqual([]);
    }
  },
);

test.concurrent("an operator renames a product, makes it a bundle, and mends a wrong link", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ BOTTLE: 62, SIX: null });
  await shop.link(await shop.addChannel("ozon", [{ sku: "SIX" }]));
  const { page, faults } = await openConsole(browser, `#key=${stackStatus().apiKey}`);
  const { press, field, sees, row } = operating(page);
  const open = (path) => page.goto(`${stackStatus().apiUrl}/#/sellers/${shop.id}/${path}`);

  await open("products/SIX");
  await press("Make a bundle");
  await field("SKU of part 1").fill("BOTTLE");
  await field("Units of part 1").fill("6");
  await press("Save parts");
  await sees("6 × BOTTLE");
  await press("Rename");
  await field("New SKU").fill("TRAY");
  await press("Rename product");
  await sees("SKU TRAY");
  await press("Unlink");
  await press("Unlink the offer");
  await sees("It is not linked to an offer");

  await open("onboarding");
  await page.getByRole("link", { name: /Match offers/ }).click();
  await row("Its link was undone").getByRole("button", { name: "Link" }).click();
  await field("SKU").fill("BOTTLE");
  await field("Units in one sale").fill("12");
  await press("Link to this product");
  await sees("No offer is waiting for a decision");
  expect(await shop.sql("SELECT sku FROM catalog.listings WHERE tenant_id = $1")).toEqual([
    { sku: "BOTTLE-x12" },
  ]);
  // The page may refresh itself once more before it has moved to the new SKU.
  expect(faults.filter((fault) => !/status of 404.*explain\?sku=SIX$/.test(fault))).toEqual([]);
});

test.concurrent(
  "a read-only key opens every page, is offered no change, and is signed out once revoked",
  async () => {
    const shop = await emptyShop();
    await shop.addProducts({ MUG: 3 }, 35000);
    const key = await api("POST", "/keys", { name: "viewer", scope: "read-only", tenant: shop.id });
    const { page, faults } = await openConsole(browser);
    const { within, press, follow, field, sees } = operating(page);

    await field("API key").fill("wrong");
    await press("Sign in");
    await page.getByRole("alert").waitFor();
    await field("API key").fill(key.secret);
    await press("Sign in");
    await sees("1 seller with 0 marketplace accounts");

    for (const name of [
      "Inbox",
      "Orders",
      "Rules",
      "Rules file",
      "Promotions",
      "Imports",
      "History",
      "Onboarding",
      "Settings",
      "Products",
      "MUG",
    ]) {
      await follow(name);
      await page.getByRole("heading", { level: 1, name }).waitFor();
      await waitFor(async () => expect(await within("progressbar", "Loading").count()).toBe(0));
      const buttons = await page.locator("button").allInnerTexts();
      expect(
        buttons.filter((text) => !/^(|Products .*|Listings|Order lines|.* the present settings)$/.test(text)),
      ).toEqual([]);
    }

    await api("DELETE", `/keys/${key.id}`);
    await sees("was revoked");
    expect(faults).toEqual([]);
  },
);
