// Where a webhook or a feed may point. A seller must not reach the operator's own network through us.

import { Resolver } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { unescape } from "node:querystring";

import { commaList, InputError, readSettings } from "@shelfsync/runtime";
import ipaddr from "ipaddr.js";
import { Client } from "undici";
import { z } from "zod";

export interface AddressPolicy {
  /** Networks that may be called although they are not public, as 10.1.0.0/16. */
  readonly allowedNetworks: readonly string[];
  resolve(hostName: string): Promise<string[]>;
}

// The library calls all unassigned IPv6 space unicast, and that includes the old form ::10.0.0.1.
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

export function readAddressPolicy(env: NodeJS.ProcessEnv = process.env): AddressPolicy {
  const network = z.union([z.cidrv4(), z.cidrv6()], "write each network as 10.1.0.0/16 or fd00::/8");
  const settings = readSettings(
    {
      /** Private networks that webhooks and feeds may call, such as `10.20.0.0/16,127.0.0.1/32`. */
      SHELFSYNC_WEBHOOK_ALLOWED_NETWORKS: commaList.pipe(z.array(network)).default([]),
    },
    env,
  );
  return { allowedNetworks: settings.SHELFSYNC_WEBHOOK_ALLOWED_NETWORKS, resolve: askDns };
}

/** Not dns.lookup: its few threads are shared, so one seller's dead name server would hold up everyone. */
async function askDns(hostName: string): Promise<string[]> {
  if (hostName === "localhost") return ["127.0.0.1"];
  const resolver = new Resolver({ timeout: 2000, tries: 2 });
  const answers = await Promise.allSettled([resolver.resolve4(hostName), resolver.resolve6(hostName)]);
  return answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
}

export function isAllowed(address: string, allowedNetworks: readonly string[]): boolean {
  const given = ipaddr.parse(address);
  if (given.range() === "unicast" && (given.kind() === "ipv4" || given.match(GLOBAL_IPV6))) return true;
  const unmapped = ipaddr.process(address);
  return allowedNetworks
    .map((network) => ipaddr.parseCIDR(network))
    .some((network) => network[0].kind() === unmapped.kind() && unmapped.match(network));
}

/** The addresses of a URL's host, if all may be called. A refusal names neither, as any key may read it. */
export async function allowedAddresses(policy: AddressPolicy, { hostname }: URL): Promise<string[]> {
  const host = hostname.replace(/^\[(.*)\]$/, "$1");
  const addresses = isIP(host) ? [host] : await policy.resolve(host);
  if (addresses.length === 0) throw new InputError("The URL's host was not found in DNS.");
  if (!addresses.every((address) => isAllowed(address, policy.allowedNetworks)))
    throw new InputError(
      "The URL leads to a private address. An operator can allow its network in SHELFSYNC_WEBHOOK_ALLOWED_NETWORKS.",
    );
  return addresses;
}

/** The socket gets the very addresses that were checked, so a name cannot change its meaning in between. */
export async function allowedClient(policy: AddressPolicy, url: URL): Promise<Client> {
  const addresses = await allowedAddresses(policy, url);
  const lookup: LookupFunction = (_host, _options, done) =>
    process.nextTick(
      done,
      null,
      addresses.map((address) => ({ address, family: isIP(address) })),
    );
  return new Client(url.origin, { connect: { lookup, autoSelectFamily: true } });
}

/** The header for the login in a URL, if it has one. */
export function loginHeader({ username, password }: URL): { authorization?: string } {
  if (username + password === "") return {};
  return { authorization: `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString("base64")}` };
}
