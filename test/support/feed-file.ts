import { stackStatus } from "../stack";

/** Puts a shop's feed up in the sandbox, and gives its URL. */
export async function publishFeed(shop, body) {
  const reply = await fetch(`${stackStatus().sandboxUrl}/_sandbox/files/${shop.id}.csv`, {
    method: "PUT",
    body,
  });
  expect(await reply.json()).toMatchObject({ name: `${shop.id}.csv` });
  return `https://shop.example/hidden-path/${shop.id}.csv`;
}
