// For what arrives unasked: a source's data, a bank's rate, and an offer made in a portal.

import type { ReactNode } from "react";

import { useApi, writeAll, type Item } from "../api";
import { t } from "../language/text";
import { WHOLE_PRODUCTS } from "../permissions";
import { sellerHref } from "../router";
import { Action } from "../ui/actions";
import type { Group } from "./remedies";

type InboxItem = Item<"GET /tenants/:tenant/inbox">;

export function OpenSource({ group: { tenant, code } }: { group: Group }): ReactNode {
  return (
    <a className="button" href={sellerHref(tenant, "sources", code)}>
      {t("Open the source")}
    </a>
  );
}

/** A wild rate's message goes on to name a command, which a person here does not need. */
export const withoutCommand = (message: string): string =>
  message.replace(/\. Enter your own, or accept it: .*$/s, "");

export function AcceptWildRate({
  group: { tenant, code },
  item,
}: {
  group: Group;
  item: InboxItem;
}): ReactNode {
  const seller = useApi("GET /tenants/:tenant", { params: { tenant } }, false).data;
  if (!seller) return null;
  return (
    <Action
      needs="prices"
      ask={{
        title: t("Accept this rate?"),
        yes: t("Accept the rate"),
        danger: true,
        body: t("{message}. Every live price in {code} follows it, unless a guard holds it.", {
          message: withoutCommand(item.message),
          code,
        }),
      }}
      run={async () => {
        await writeAll("PATCH /tenants/:tenant/exchange-rates", { tenant }, [
          { fromCurrency: seller.currency, toCurrency: code, validFrom: item.ref, doubt: null },
        ]);
        return t("The rate is accepted.");
      }}
    >
      {t("Accept")}
    </Action>
  );
}

const DECISIONS = [
  {
    action: "accept",
    label: t("Accept"),
    title: (n: number) => t("Accept {n, plural, one {# offer} other {# offers}}?", { n }),
    yes: (n: number) => t("Accept {n, plural, one {# offer} other {# offers}}", { n }),
    done: (n: number) => t("{n, plural, one {# offer} other {# offers}} accepted.", { n }),
    effect: t(
      "Each becomes an ordinary listing. Where the account is live, it gets the product's stock, price and content at once.",
    ),
  },
  {
    action: "reject",
    label: t("Unlink"),
    title: (n: number) => t("Unlink {n, plural, one {# offer} other {# offers}}?", { n }),
    yes: (n: number) => t("Unlink {n, plural, one {# offer} other {# offers}}", { n }),
    done: (n: number) => t("{n, plural, one {# offer} other {# offers}} unlinked.", { n }),
    effect: t(
      "Each goes to triage, and its new orders reserve nothing. One that has shown a figure of ours goes to zero.",
    ),
  },
] as const;

export function DecideNewOffers({
  group: { tenant, account },
  items,
}: {
  group: Group;
  items: readonly InboxItem[];
}): ReactNode {
  return DECISIONS.map(({ action, label, title, yes, done, effect }) => (
    <Action
      key={action}
      needs={WHOLE_PRODUCTS}
      ask={{
        title: title(items.length),
        yes: yes(items.length),
        danger: action === "reject",
        body: effect,
      }}
      run={async () => {
        const decisions = items.map(({ ref }) => ({ offerId: ref, action }));
        await writeAll("POST /tenants/:tenant/accounts/:account/new-offers", { tenant, account }, decisions);
        return done(items.length);
      }}
    >
      {label}
    </Action>
  ));
}

export const DecideNewOffer = ({ group, item }: { group: Group; item: InboxItem }): ReactNode => (
  <DecideNewOffers group={group} items={[item]} />
);
