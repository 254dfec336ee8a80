// The address is `#/path?query`, as the server has no fallback to index.html.

import { signInFailureInWords, takePageBeforeSignIn } from "./people/provider-button";
import { showWhyNotSignedIn, signIn } from "./session";
import { createStore } from "./store";

export interface Address {
  readonly path: readonly string[];
  readonly query: Readonly<Partial<Record<string, string>>>;
}

function readAddress(): Address {
  const key = /^#key=(.+)/.exec(location.hash)?.[1];
  if (key) {
    history.replaceState(null, "", "#/");
    signIn(decoded(key), sessionStorage);
  }
  const failure = /^#sign-in=(.+)/.exec(location.hash)?.[1];
  if (failure) showWhyNotSignedIn(signInFailureInWords(failure));
  const pageBefore = takePageBeforeSignIn();
  if (failure || pageBefore) history.replaceState(null, "", pageBefore?.startsWith("#") ? pageBefore : "#/");
  const [path = "", query] = location.hash.slice(1).split("?");
  return {
    path: path.split("/").filter(Boolean).map(decoded),
    query: Object.fromEntries(new URLSearchParams(query)),
  };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // A link that was cut short leads to "not found", not to a blank page.
    return text;
  }
}

const address = createStore(readAddress());
addEventListener("hashchange", () => address.set(readAddress()));

export const useAddress = address.use;

/** The seller whose page or inbox items are open. */
export function useTenantInView(): string | undefined {
  const [section, tenant] = useAddress().path;
  return section === "sellers" || section === "inbox" ? tenant : undefined;
}

export function hrefOf(path: readonly string[], query: Address["query"] = {}): string {
  const search = new URLSearchParams(
    Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  ).toString();
  return `#/${path.map(encodeURIComponent).join("/")}${search && `?${search}`}`;
}

export const sellerHref = (tenant: string, ...rest: string[]): string => hrefOf(["sellers", tenant, ...rest]);

/** This page, with other filters. */
export function hrefWith(change: Address["query"]): string {
  const { path, query } = address.get();
  return hrefOf(path, { ...query, ...change });
}

/** At once, where setting `location.hash` would be heard only after the next render. */
export function goTo(href: string): void {
  history.pushState(null, "", href);
  address.set(readAddress());
}

export function setQuery(change: Address["query"]): void {
  history.replaceState(null, "", hrefWith(change));
  address.set(readAddress());
}
