import type { ReactNode } from "react";

import { useMe, writeAll, type Explanation, type Seller } from "../api";
import { count, money, moneyOfDecimal, NONE, words } from "../format";
import { t } from "../language/text";
import { marketplaceName } from "../marketplaces";
import { OVERSEEING, SOME_RULE, WHOLE_PRODUCTS } from "../permissions";
import { saveAccountRules } from "../preview/save-rules";
import { hrefOf } from "../router";
import { STOCK_RULE } from "../rules/stock-rule";
import { Action, DialogButton } from "../ui/actions";
import { Ago, Badge, Status } from "../ui/basics";
import { ValuesForm, type Figure } from "../ui/values-form";

type Target = Explanation["targets"][number];
type Listing = Explanation["listings"][number];

interface Props {
  readonly seller: Seller;
  readonly listing: Listing;
}

const OVERRIDES = [
  ...STOCK_RULE.map((figure) => ({ ...figure, blank: t("Inherited") })),
  { name: "markupPercent", needs: "prices", label: t("Markup"), kind: "percent", blank: t("Inherited") },
  {
    name: "priceMinor",
    needs: "prices",
    label: t("Own price"),
    kind: "money",
    blank: t("None"),
    hint: t("Instead of the list price and markup"),
  },
  { name: "minPriceMinor", needs: "prices", label: t("Lowest price"), kind: "money", blank: t("None") },
  { name: "maxPriceMinor", needs: "prices", label: t("Highest price"), kind: "money", blank: t("None") },
] as const satisfies Figure<keyof Listing>[];

/** The API writes 3299.00 RUB in every language. */
function asFigure(result: string): string {
  const [, amount, currency] = /^([\d.]+) ([A-Z]{3})$/.exec(result) ?? [];
  return amount && currency
    ? moneyOfDecimal(amount, currency)
    : result.replace(/^\d+$/, (digits) => count(Number(digits)));
}

const NEEDS_A_PERSON = ["person", "quarantine", "account-fault", "credentials", "retry"];

export function ListingChains({
  seller,
  listing,
  targets,
}: Props & { targets: readonly Target[] }): ReactNode {
  const { account, offerId, paused } = listing;
  const ofAccount = targets.filter((target) => target.account === account);
  const own = ofAccount.filter((target) => target.offerId === offerId);
  const currency = ofAccount.find(({ kind }) => kind === "price")?.currency;
  const save = (change: object): Promise<void> =>
    saveAccountRules(seller.id, account, { listings: { [offerId]: change } });
  return (
    <section className="listing" aria-label={`${account} ${offerId}`}>
      <header className="row">
        <h3>{marketplaceName(ofAccount[0]?.marketplace ?? account)}</h3>
        <span className="quiet">
          {t("{account} · offer {offerId}", { account, offerId })}
          {listing.sharesStock && ` · ${t("shares another offer's stock")}`}
        </span>
        {paused && <Status is="paused" />}
        <span className="spacer" />
        {currency && (
          <DialogButton
            needs={SOME_RULE}
            label={t("Overrides")}
            title={t("Overrides on {account}", { account })}
          >
            <ValuesForm figures={OVERRIDES} values={listing} currency={currency} save={save} />
          </DialogButton>
        )}
        <Action run={() => save({ paused: !paused })}>{paused ? t("Unpause") : t("Pause")}</Action>
        {!listing.sharesStock && <Unlink seller={seller} listing={listing} />}
      </header>
      {own.map((target) => (
        <Chain key={`${target.kind}/${target.target}`} tenant={seller.id} target={target} />
      ))}
    </section>
  );
}

function Unlink({ seller, listing: { account, offerId } }: Props): ReactNode {
  return (
    <Action
      needs={WHOLE_PRODUCTS}
      ask={{
        title: t("Unlink offer {offerId}?", { offerId }),
        yes: t("Unlink the offer"),
        danger: true,
        body: t(
          "It goes back to triage and loses its overrides. If Shelfsync has written its stock, it shows zero on {account} until it is linked again. Open orders keep what they have reserved.",
          { account },
        ),
      }}
      run={async () => {
        await writeAll("POST /tenants/:tenant/listings/delete", { tenant: seller.id }, [
          { account, offerId },
        ]);
        return t("Offer {offerId} is unlinked.", { offerId });
      }}
    >
      {t("Unlink")}
    </Action>
  );
}

function Chain({ tenant, target }: { tenant: string; target: Target }): ReactNode {
  const { kind, steps, verdict, waitsFor, readBack } = target;
  const shown = (value: number | null | undefined): string =>
    kind === "content" ? t("Yes") : kind === "price" ? money(value, target.currency) : count(value);
  const fact = (label: string, of: Target["sent"], isOutdated = false): ReactNode => (
    <li
      className={isOutdated ? "outdated" : undefined}
      title={isOutdated ? t("From before the last write") : undefined}
    >
      <small>
        {label} {of && <Ago at={of.at} />}
      </small>
      {of ? (of.value === null ? t("Not found") : shown(of.value)) : NONE}
    </li>
  );
  const oversees = useMe().has(OVERSEEING);
  const isStuck = NEEDS_A_PERSON.includes(waitsFor?.code ?? "");
  const isReadOutdated = readBack !== null && readBack.at < (target.confirmed?.at ?? "");
  const differs =
    !waitsFor && kind !== "content" && readBack && !isReadOutdated && readBack.value !== target.value;
  return (
    <div className="chain" role="group" aria-label={words(kind)}>
      <div>
        <strong>{words(kind)}</strong>
        {target.mode !== "live" ? (
          <Status is={target.mode} />
        ) : waitsFor ? (
          <Badge tone={isStuck ? "warn" : "info"}>{isStuck ? t("Stuck") : t("Waiting")}</Badge>
        ) : differs ? (
          <Badge tone="warn">{t("Differs")}</Badge>
        ) : (
          <Badge tone="good">{t("In step")}</Badge>
        )}
      </div>
      <ol className="rules">
        {steps
          .filter(({ result }) => result !== "held")
          .map(({ rule, result }) => (
            <li key={rule}>
              <small>{rule}</small>
              {asFigure(result)}
            </li>
          ))}
      </ol>
      <ol className="facts">
        <li className="wanted">
          <small>{t("Wanted")}</small>
          {kind === "content" ? t("The catalog's") : shown(target.value)}
        </li>
        {fact(t("Sent"), target.sent)}
        {fact(t("Confirmed"), target.confirmed)}
        {fact(t("Read back"), readBack, isReadOutdated)}
      </ol>
      {target.mode === "live" && waitsFor && (
        <p className={`waits ${isStuck ? "warn" : "info"}`}>
          <strong>{waitsFor.code === "person" ? t("Waits for a person:") : t("Waiting:")}</strong>{" "}
          {waitsFor.message}
          {waitsFor.until && (
            <>
              {" "}
              (<Ago at={waitsFor.until} />)
            </>
          )}
          {verdict?.code && verdict.status !== "confirmed" && (
            <>
              {" "}
              <code>
                {verdict.status}: {verdict.code}
              </code>
            </>
          )}
          {isStuck && oversees && (
            <>
              {" "}
              · <a href={hrefOf(["inbox"], { tenant })}>{t("Open the inbox")}</a>
            </>
          )}
        </p>
      )}
      {target.mode === "dry-run" && verdict?.message && <p className="waits info">{verdict.message}</p>}
    </div>
  );
}
