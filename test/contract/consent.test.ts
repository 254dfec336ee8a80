import { amazon } from "@shelfsync/amazon";
import { marktplaats } from "@shelfsync/marktplaats";

import { shopOn } from "./support/shop";
import { MINUTE_MS } from "./support/time";

const BACK = "https://shelfsync.example/v1/consent/callback";

describe.each(Object.entries({ amazon, marktplaats }))("%s", (name, { consent, directory }) => {
  async function consenting() {
    const shop = await shopOn(name);
    const fields = Object.fromEntries([
      ...consent.applicationFields.map((field) => [field, `sandbox-application-${field}`]),
      ...consent.chosenFields.map((field) => [field, shop.account.credentials[field]]),
    ]);
    const { host, path, query } = consent.page(fields, "state-1", BACK);
    expect(JSON.stringify(query)).not.toContain(fields.clientSecret);
    async function answer(account) {
      const reply = await fetch(`${shop.url}/${host}${path}?${new URLSearchParams({ ...query, account })}`, {
        redirect: "manual",
      });
      return Object.fromEntries(new URL(reply.headers.get("location")).searchParams);
    }
    const redeem = (callback, back = BACK) =>
      consent.redeem({ ...shop.connection, credentials: fields }, callback, back);
    return { shop, answer, redeem };
  }

  test("a consent gives credentials that work, once", async () => {
    const { shop, answer, redeem } = await consenting();
    const callback = await answer("shop");
    expect(callback.state).toBe("state-1");
    const credentials = await redeem(callback);
    expect(await directory({ ...shop.connection, credentials }).identify(shop.now())).toEqual({
      sellerId: shop.account.sellerId,
    });
    await expect(redeem(callback)).rejects.toMatchObject({ kind: "account", code: "invalid_grant" });
  });

  test("a refusal, another address or a late code gives none", async () => {
    const { shop, answer, redeem } = await consenting();
    await expect(redeem(await answer(""))).rejects.toMatchObject({ code: "no-consent" });
    await expect(redeem(await answer("shop"), `${BACK}/other`)).rejects.toMatchObject({
      code: "invalid_grant",
    });
    const late = await answer("shop");
    shop.pass(6 * MINUTE_MS);
    await expect(redeem(late)).rejects.toMatchObject({ code: "invalid_grant" });
  });
});
