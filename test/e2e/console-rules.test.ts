import { parse, stringify } from "yaml";

import { stackStatus, waitFor } from "../stack";
import { api } from "../support/api";
import { launchBrowser, openConsole, operating } from "../support/browser";
import { charges, pricedShop } from "../support/priced-shop";

const LIST = { OVEN: 1300, KETTLE: 500, MUG: 400 };

let browser;
beforeAll(async () => (browser = await launchBrowser()), 400_000);
afterAll(() => browser?.close());

/** Its oven and kettle have the tag `kitchen`, which has a markup of 0%. */
async function kitchenShop() {
  const shop = await pricedShop(LIST, { marketplaces: ["ozon"] });
  await shop.sql("UPDATE catalog.products SET tags = '{kitchen}' WHERE tenant_id = $1 AND sku <> 'MUG'");
  await api("PATCH", `/tenants/${shop.id}/product-rules`, {
    items: [{ account: shop.ozon.name, kind: "tag", name: "kitchen", markupPercent: 0 }],
  });
  return shop;
}

test.concurrent("a tag's markup goes to two sellers by a rules file, and is reverted exactly", async () => {
  const shops = await Promise.all([kitchenShop(), kitchenShop()]);
  await shops[0].ozon.buy("OVEN", 1);
  const { page, faults } = await openConsole(browser, `#key=${stackStatus().apiKey}`);
  const { within, press, field, sees, row } = operating(page);
  const editor = field("Text of the rules file");

  // Seller by seller, as the fleet's file would hold other tests' sellers, whose settings move meanwhile.
  const sellers = {};
  for (const { id } of shops) {
    await page.evaluate((hash) => (location.hash = hash), `#/sellers/${id}/rules-file`);
    await page.locator(`a[aria-current="page"][href="#/sellers/${id}/rules-file"]`).waitFor();
    await press("Load the present settings");
    await waitFor(async () => expect(await editor.inputValue()).toContain(id));
    Object.assign(sellers, parse(await editor.inputValue()).sellers);
  }
  const exported = stringify({ sellers });
  await within("navigation", "Main").getByRole("link", { name: "Rules file" }).click();
  const withMarkup = (percent) => exported.replaceAll(/(?<=kitchen:[\s{]+markupPercent: )0/g, percent);

  await page.getByText("Choose a few sellers to go first").click();
  for (const { id } of shops) await page.getByRole("checkbox", { name: id }).check();

  await editor.fill(withMarkup("ten"));
  await press("Review changes");
  await within("button", /^Line \d+$/)
    .first()
    .click();
  expect(await editor.evaluate((area) => area.value.slice(area.selectionStart, area.selectionEnd))).toContain(
    "markupPercent: ten",
  );

  await editor.fill(withMarkup("10"));
  await press("Review changes");
  for (const { id } of shops) {
    await sees("10%", row(`Seller ${id}`).filter({ hasText: "Tag kitchen" }));
    await sees("2 of 3", row(id).filter({ hasText: "Ozon" }).filter({ hasText: "Prices" }));
  }
  await sees("550.00", row("KETTLE"));
  await within("img", /From \+5% to \+10%: 4\./).waitFor();
  await shops[0].holds("OVEN", { onHand: 10, reserved: 1 });
  await field("Seller to replay").selectOption(shops[0].id);
  await field("Days to replay").selectOption("The last day");
  await sees("Order lines in it: 1.");
  await sees("What the replay cannot know");
  for (const shop of shops) await charges(shop, LIST);

  await press("Save changes");
  await press("Done");
  for (const shop of shops) await charges(shop, { OVEN: 1430, KETTLE: 550, MUG: 400 });

  await row(shops[0].id).getByRole("button", { name: "Revert for all its sellers" }).click();
  await press("Revert the change");
  await sees("Values that went back: 2.");
  for (const shop of shops) await charges(shop, LIST);
  expect(faults).toEqual([]);
});

test.concurrent("a seller's forms name a bad field, plan again when outdated, and undo", async () => {
  const shop = await kitchenShop();
  const key = await api("POST", "/keys", { name: "owner", scope: "tenant", tenant: shop.id });
  const { page, faults } = await openConsole(browser, `#key=${key.secret}`);
  const { within, press, follow, field, sees, row } = operating(page);
  const inDialog = (name, button) => within("dialog", name).getByRole("button", { name: button }).click();

  await follow("Products");
  await follow("MUG");
  await press("Edit tags");
  await within("textbox", "Tags").fill("gift, small");
  await press("Save tags");
  await sees("small", within("group", "Tags"));

  await follow("Rules");
  await press("Add a rule");
  await field("Name").fill("gift");
  await within("textbox", "Markup").fill("5000");
  await inDialog("Add a rule", "Review changes");
  await sees(/^Markup: .*1000/, page.getByRole("alert"));
  await within("textbox", "Markup").fill("5");
  await inDialog("Add a rule", "Review changes");
  await sees("420.00", row("MUG"));
  await shop.setAccounts("max_step_percent = 40");
  await press("Save changes");
  await press("Plan again");
  await press("Save changes");
  await charges(shop, { MUG: 420 });
  await press("Undo");
  await press("Revert the change");
  await sees("Values that went back: 1.");
  await press("Done");
  await charges(shop, LIST);

  await follow("Stock policy and holidays");
  await press("Schedule a holiday");
  await field("Starts").fill("2020-01-01T00:00");
  await field("Ends").fill("2099-01-01T00:00");
  await inDialog("Schedule a holiday", "Review changes");
  await press("Save changes");
  await press("Done");
  await sees("is off sale until 1 Jan 2099");
  expect(faults.filter((fault) => !/status of 409.*config\/apply$/.test(fault))).toEqual([]);
});
