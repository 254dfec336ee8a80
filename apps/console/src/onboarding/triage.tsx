import type { ReactNode } from "react";

import { call, LIVE_MS, useApi, usePaged, writeAll, type Body, type Item } from "../api";
import { count, words } from "../format";
import { t } from "../language/text";
import { WHOLE_PRODUCTS } from "../permissions";
import { useAddress } from "../router";
import { Action, FormDialog } from "../ui/actions";
import { Card, Empty, Figures, Loaded, TwoLines } from "../ui/basics";
import { Choice, Input, Tabs } from "../ui/fields";
import { PagedTable, wide } from "../ui/table";
import { JobNotice, whileRunning, type StepProps } from "./step";

type Offer = Item<"GET /tenants/:tenant/accounts/:account/triage">;
type Decision = Body<"POST /tenants/:tenant/accounts/:account/triage">["items"][number];
type Decide = (items: Decision[]) => Promise<string>;
type Props = Pick<StepProps, "params">;

const REASONS: Readonly<Record<Offer["reason"], string>> = {
  unmatched: t("No product has its SKU or barcode"),
  "similar-sku": t("A product has almost the same SKU"),
  "sku-and-barcode-disagree": t("Its SKU is one product's, and its barcode another's"),
  "barcode-only": t("It is new, and only its barcode matches"),
  "several-products": t("Several products have its barcode"),
  "pack-size": t("A product matches, but its pack size may not"),
  "invalid-barcode": t("The barcode matches, but is not a valid one"),
  "product-taken": t("The product with its barcode has another offer here"),
  "unusable-id": t("Its ID cannot be stored"),
  unlinked: t("Its link was undone"),
  "sku-taken": t("A product with that SKU exists"),
  "other-currency": t("It sells in another currency than the account's"),
  "no-exchange-rate": t("Its price needs an exchange rate"),
  "mixed-prices": t("Its sizes have different prices"),
};

const MAKING = t(
  "Each takes its price and stock from the marketplace, with the units of open orders added back.",
);

export function Triage({ params }: Props): ReactNode {
  const pull = useApi("GET /tenants/:tenant/accounts/:account/pull", { params }, whileRunning);
  const state = pull.data?.state;
  const start = (createProducts: boolean) => (): Promise<unknown> =>
    call("POST /tenants/:tenant/accounts/:account/pull", { params, body: { createProducts } });
  return (
    <>
      <Card
        title={t("Match offers")}
        about={t("By SKU, and then by barcode and pack size. Nothing is linked on a guess.")}
        actions={
          <>
            <Action
              needs={WHOLE_PRODUCTS}
              disabled={state === "running"}
              ask={{
                title: t("Start from the marketplace's offers?"),
                yes: t("Make products"),
                body: t("Every offer that resembles no product becomes one. {making}", { making: MAKING }),
              }}
              run={start(true)}
            >
              {t("Start from offers")}
            </Action>
            <Action
              needs={WHOLE_PRODUCTS}
              disabled={state === "running"}
              variant={state === "none" ? "primary" : undefined}
              run={start(false)}
            >
              {state === "none" ? t("Pull offers") : t("Pull again")}
            </Action>
          </>
        }
      >
        <Loaded query={pull}>
          {(job) =>
            job.state === "none" ? (
              <Empty>{t("The offers have not been pulled yet.")}</Empty>
            ) : (
              <>
                <Figures
                  of={{
                    [t("Offers")]: count(job.offers),
                    [t("Linked")]: count(job.linked),
                    [t("To decide")]: count(job.waiting),
                    [t("Becoming products")]: count(job.creating),
                    [t("Ignored")]: count(job.ignored),
                  }}
                />
                <JobNotice job={job}>
                  {t("{step}: {progress, number} so far.", {
                    step: words(job.step ?? ""),
                    progress: job.progress,
                  })}
                </JobNotice>
              </>
            )
          }
        </Loaded>
      </Card>
      {state && state !== "none" && <TriageList params={params} isPulling={state === "running"} />}
    </>
  );
}

function TriageList({ params, isPulling }: Props & { isPulling: boolean }): ReactNode {
  const state = useAddress().query.offers === "ignored" ? "ignored" : "waiting";
  const list = usePaged(
    "GET /tenants/:tenant/accounts/:account/triage",
    { params, query: { state } },
    LIVE_MS,
  );
  const decide: Decide = async (items) => {
    await writeAll("POST /tenants/:tenant/accounts/:account/triage", params, items);
    return t("{n, plural, one {# offer} other {# offers}} decided.", { n: items.length });
  };
  const forAll = (offers: readonly Offer[], action: "create" | "ignore") => (): Promise<string> =>
    decide(offers.map(({ offerId }) => ({ offerId, action })));
  return (
    <Card
      title={t("Triage")}
      about={t("An offer that is not linked stays as it is on the marketplace.")}
      actions={
        <Tabs name="offers" label={t("Offers")} options={{ "": t("To decide"), ignored: t("Ignored") }} />
      }
    >
      <PagedTable
        list={list}
        keyOf={({ offerId }) => offerId}
        empty={
          state === "ignored"
            ? t("No offer is ignored.")
            : isPulling
              ? t("None so far.")
              : t("No offer is waiting for a decision.")
        }
        bulkNeeds={WHOLE_PRODUCTS}
        bulk={(offers) => (
          <>
            <Action
              needs={WHOLE_PRODUCTS}
              ask={{
                title: t("Make {n, plural, one {# product} other {# products}}?", { n: offers.length }),
                yes: t("Make products"),
                body: t(
                  "{making} If the seller has one of them already under another SKU, link it instead, or its units are sold twice.",
                  { making: MAKING },
                ),
              }}
              run={forAll(offers, "create")}
            >
              {t("Make products")}
            </Action>
            {state === "waiting" && (
              <Action needs={WHOLE_PRODUCTS} run={forAll(offers, "ignore")}>
                {t("Ignore")}
              </Action>
            )}
          </>
        )}
        columns={{
          [t("Offer")]: (row) => <TwoLines under={row.barcodes[0]}>{row.sellerSku}</TwoLines>,
          [t("Why it is here")]: wide((row) => (
            <TwoLines
              under={
                row.candidates.length > 0 &&
                t("Perhaps {candidates}", { candidates: row.candidates.map(({ sku }) => sku).join(", ") })
              }
            >
              {REASONS[row.reason]}
            </TwoLines>
          )),
          Actions: (row) => <Link offer={row} decide={decide} />,
        }}
      />
    </Card>
  );
}

function Link({ offer, decide }: { offer: Offer; decide: Decide }): ReactNode {
  const { offerId, sellerSku, title, packSize, candidates } = offer;
  return (
    <FormDialog
      needs={WHOLE_PRODUCTS}
      label={t("Link")}
      title={t("Which product does {sellerSku} sell?", { sellerSku })}
      submit={t("Link to this product")}
      run={(entries) => {
        const sku = entries.text("other") || entries.text("candidate");
        if (!sku) throw new Error(t("Choose a product, or give its SKU."));
        return decide([{ offerId, action: "link", sku, quantity: entries.optionalWhole("quantity") }]);
      }}
    >
      <p className="wide quiet">
        {[title, t("Offer {offerId}", { offerId }), packSize && t("Pack of {packSize}", { packSize })]
          .filter(Boolean)
          .join(" · ")}
      </p>
      {candidates.map(({ sku, title: hint }) => (
        <Choice key={sku} type="radio" name="candidate" value={sku} label={sku} hint={hint} />
      ))}
      <Input label={candidates.length > 0 ? t("Or, instead, this SKU") : t("SKU")} name="other" wide />
      <Input
        label={t("Units in one sale")}
        name="quantity"
        inputMode="numeric"
        placeholder="1"
        hint={t(
          "6 for a six-pack of this product. It is then linked to a bundle of six, which needs a price of its own.",
        )}
        wide
      />
    </FormDialog>
  );
}
