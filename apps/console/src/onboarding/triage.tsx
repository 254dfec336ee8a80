import type { ReactNode } from "react";

import { call, LIVE_MS, useApi, usePaged, writeAll, type Body, type Item } from "../api";
import { count, plural, words } from "../format";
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
  unmatched: "No product has its SKU or barcode",
  "similar-sku": "A product has almost the same SKU",
  "sku-and-barcode-disagree": "Its SKU is one product's, and its barcode another's",
  "barcode-only": "It is new, and only its barcode matches",
  "several-products": "Several products have its barcode",
  "pack-size": "A product matches, but its pack size may not",
  "invalid-barcode": "The barcode matches, but is not a valid one",
  "product-taken": "The product with its barcode has another offer here",
  "unusable-id": "Its ID cannot be stored",
  unlinked: "Its link was undone",
  "sku-taken": "A product with that SKU exists",
  "other-currency": "It sells in another currency than the account's",
  "no-exchange-rate": "Its price needs an exchange rate",
  "mixed-prices": "Its sizes have different prices",
};

const MAKING =
  "Each takes its price and stock from the marketplace, with the units of open orders added back.";

export function Triage({ params }: Props): ReactNode {
  const pull = useApi("GET /tenants/:tenant/accounts/:account/pull", { params }, whileRunning);
  const state = pull.data?.state;
  const start = (createProducts: boolean) => (): Promise<unknown> =>
    call("POST /tenants/:tenant/accounts/:account/pull", { params, body: { createProducts } });
  return (
    <>
      <Card
        title="Match offers"
        about="By SKU, and then by barcode and pack size. Nothing is linked on a guess."
        actions={
          <>
            <Action
              disabled={state === "running"}
              ask={{
                title: "Start from the marketplace's offers?",
                yes: "Make products",
                body: `Every offer that resembles no product becomes one. ${MAKING}`,
              }}
              run={start(true)}
            >
              Start from offers
            </Action>
            <Action
              disabled={state === "running"}
              variant={state === "none" ? "primary" : undefined}
              run={start(false)}
            >
              {state === "none" ? "Pull offers" : "Pull again"}
            </Action>
          </>
        }
      >
        <Loaded query={pull}>
          {(job) =>
            job.state === "none" ? (
              <Empty>The offers have not been pulled yet.</Empty>
            ) : (
              <>
                <Figures
                  of={{
                    Offers: count(job.offers),
                    Linked: count(job.linked),
                    "To decide": count(job.waiting),
                    "Becoming products": count(job.creating),
                    Ignored: count(job.ignored),
                  }}
                />
                <JobNotice job={job}>
                  {words(job.step ?? "")}: {count(job.progress)} so far.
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
    return `${plural(items.length, "offer")} decided.`;
  };
  const forAll = (offers: readonly Offer[], action: "create" | "ignore") => (): Promise<string> =>
    decide(offers.map(({ offerId }) => ({ offerId, action })));
  return (
    <Card
      title="Triage"
      about="An offer that is not linked stays as it is on the marketplace."
      actions={<Tabs name="offers" label="Offers" options={{ "": "To decide", ignored: "Ignored" }} />}
    >
      <PagedTable
        list={list}
        keyOf={({ offerId }) => offerId}
        empty={
          state === "ignored"
            ? "No offer is ignored."
            : isPulling
              ? "None so far."
              : "No offer is waiting for a decision."
        }
        bulk={(offers) => (
          <>
            <Action
              ask={{
                title: `Make ${plural(offers.length, "product")}?`,
                yes: "Make products",
                body: `${MAKING} If the seller has one of them already under another SKU, link it instead, or its units are sold twice.`,
              }}
              run={forAll(offers, "create")}
            >
              Make products
            </Action>
            {state === "waiting" && <Action run={forAll(offers, "ignore")}>Ignore</Action>}
          </>
        )}
        columns={{
          Offer: (row) => <TwoLines under={row.barcodes[0]}>{row.sellerSku}</TwoLines>,
          "Why it is here": wide((row) => (
            <TwoLines
              under={
                row.candidates.length > 0 && `Perhaps ${row.candidates.map(({ sku }) => sku).join(", ")}`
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
      label="Link"
      title={`Which product does ${sellerSku} sell?`}
      submit="Link to this product"
      run={(entries) => {
        const sku = entries.text("other") || entries.text("candidate");
        if (!sku) throw new Error("Choose a product, or give its SKU.");
        return decide([{ offerId, action: "link", sku, quantity: entries.optionalWhole("quantity") }]);
      }}
    >
      <p className="wide quiet">
        {[title, `Offer ${offerId}`, packSize && `Pack of ${packSize}`].filter(Boolean).join(" · ")}
      </p>
      {candidates.map(({ sku, title: hint }) => (
        <Choice key={sku} type="radio" name="candidate" value={sku} label={sku} hint={hint} />
      ))}
      <Input label={candidates.length > 0 ? "Or, instead, this SKU" : "SKU"} name="other" wide />
      <Input
        label="Units in one sale"
        name="quantity"
        inputMode="numeric"
        placeholder="1"
        hint="6 for a six-pack of this product. It is then linked to a bundle of six, which needs a price of its own."
        wide
      />
    </FormDialog>
  );
}
