import { stackStatus, waitFor } from "../stack";
import { launchBrowser, openConsole, operating } from "../support/browser";
import { publishFeed } from "../support/feed-file";
import { emptyShop } from "../support/shop";

let browser;
beforeAll(async () => (browser = await launchBrowser()), 400_000);
afterAll(() => browser?.close());

test("a preview shows old and new values, and a source's page its fault and its changes", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ OVEN: 3, MUG: 9 }, 129_900);
  const { page, faults } = await openConsole(browser, `#key=${stackStatus().apiKey}`);
  const { press, follow, field, sees, row, within } = operating(page);
  await sees("Kill switch");
  await page.goto(`${stackStatus().apiUrl}/#/sellers/${shop.id}/imports`);

  const buffer = Buffer.from("sku,price,on_hand\nMUG,1299,9\nJUG,50,2\nOVEN,129,4\n");
  await field("File").setInputFiles({ name: "prices.csv", mimeType: "text/csv", buffer });
  await press("Preview");
  await sees(/-90% 1,299.00\sRUB → 129.00\sRUB/, row("OVEN"));
  await sees("3 → 4", row("OVEN"));
  await sees("New", row("JUG"));
  expect(await row("MUG").count()).toBe(0);
  await page.getByLabel("Only what changes").uncheck();
  await sees("1,299.00", row("MUG"));

  await follow("Sources");
  await press("Add a source");
  await field("Kind").selectOption("Feed");
  await field("URL").fill(await publishFeed(shop, ""));
  await page.getByLabel("in the sandbox").check();
  await press("Add source");
  await sees("The file is empty", page.getByRole("alert"));

  await publishFeed(shop, "sku,price,on_hand\nOVEN,1400,5\n");
  await press("Edit");
  expect(await field("URL").inputValue()).toBe("");
  await press("Save");
  await sees("0 new, 1 changed", within("region", "Changes"));
  await sees("Healthy");
  await press("Revert prices");
  await press("Revert");
  await press("Done");
  await waitFor(async () =>
    expect(
      await shop.sql("SELECT list_price_minor FROM catalog.products WHERE (tenant_id, sku) = ($1, 'OVEN')"),
    ).toEqual([{ list_price_minor: 129_900 }]),
  );

  await press("Pause");
  await sees("It is paused");
  await press("Delete");
  await press("Delete source");
  await sees("There are none.");
  expect(faults).toEqual([]);
});
