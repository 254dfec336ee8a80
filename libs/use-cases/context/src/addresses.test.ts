import fc from "fast-check";

import { allowedAddresses, isAllowed, readAddressPolicy } from "./addresses";

const resolving = (addresses, allowedNetworks = []) => ({ allowedNetworks, resolve: async () => addresses });

test.each([
  ...["0.0.0.0", "127.0.0.1", "127.9.9.9", "10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.1.1"],
  ...["169.254.1.1", "100.64.0.1", "198.18.0.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"],
  ...["::", "::1", "fe80::1", "fd00::1", "fec0::1", "ff02::1"],
  ...["::ffff:10.0.0.1", "::ffff:7f00:1", "::a00:1", "64:ff9b::a00:1", "2002:a00:1::", "2001::1"],
])("%s is not public", (address) => {
  expect(isAllowed(address, [])).toBe(false);
});

test.each(["93.184.216.34", "172.32.0.1", "2a00:1450::1"])("%s is public", (address) => {
  expect(isAllowed(address, [])).toBe(true);
});

test("allowing a network opens that one and no other, however an address is written", async () => {
  const octet = fc.integer({ min: 0, max: 255 });
  await fc.assert(
    fc.property(
      fc.integer({ min: 0, max: 2 }),
      octet,
      octet,
      fc.constantFrom("", "::ffff:"),
      (b, c, d, prefix) => {
        expect(isAllowed(`${prefix}10.${b}.${c}.${d}`, ["fd00::/8", "10.1.0.0/16"])).toBe(b === 1);
      },
    ),
    { seed: 1 },
  );
});

test.each([
  "http://167772161/",
  "http://0xa.1/",
  "http://012.0.0.1/",
  "http://[::ffff:10.0.0.1]/",
  "http://shop.example@10.0.0.1/",
])("the address in %s is seen for what it is", async (url) => {
  await expect(allowedAddresses(resolving(["93.184.216.34"]), new URL(url))).rejects.toThrow(
    "private address",
  );
});

test("a name is refused if any of its addresses is private, or it has none", async () => {
  const url = new URL("https://erp.example/");
  expect(await allowedAddresses(resolving(["93.184.216.34"]), url)).toEqual(["93.184.216.34"]);
  await expect(allowedAddresses(resolving(["93.184.216.34", "fd00::1"]), url)).rejects.toThrow(
    "private address",
  );
  await expect(allowedAddresses(resolving([]), url)).rejects.toThrow("not found");
});

test("no network is allowed by default, and a bad setting is refused", () => {
  const read = (value) => readAddressPolicy({ SHELFSYNC_WEBHOOK_ALLOWED_NETWORKS: value }).allowedNetworks;
  expect(read(undefined)).toEqual([]);
  expect(read("10.1.0.0/16, fd00::/8")).toEqual(["10.1.0.0/16", "fd00::/8"]);
  expect(() => read("10.1.0.0")).toThrow("SHELFSYNC_WEBHOOK_ALLOWED_NETWORKS: write each network as");
});
