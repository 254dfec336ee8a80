import type { ReactNode } from "react";

import { usePaged, type Item, type Seller } from "../api";
import { count, NONE, percent } from "../format";
import { t } from "../language/text";
import { SOME_RULE } from "../permissions";
import { saveAccountRules } from "../preview/save-rules";
import { Action, DialogButton } from "../ui/actions";
import { Badge, Card } from "../ui/basics";
import { Input, Select } from "../ui/fields";
import { numeric, PagedTable, wide } from "../ui/table";
import { ValuesForm } from "../ui/values-form";
import { STOCK_RULE } from "./stock-rule";

type Rule = Item<"GET /tenants/:tenant/product-rules">;
interface Props {
  readonly seller: Seller;
  readonly account: string;
}

const FIGURES = [
  {
    name: "markupPercent",
    needs: "prices",
    label: t("Markup"),
    kind: "percent",
    hint: t("Instead of the markup bands"),
  } as const,
  ...STOCK_RULE,
].map((figure) => ({ ...figure, blank: t("The account's") }));
const NEW_RULE = { markupPercent: null, stockBuffer: null, stockPercent: null, stockCap: null };
const KINDS = { tag: t("Tag"), brand: t("Brand") };

const share = (value: number | null): string => (value === null ? NONE : percent(value, 3));

/** A null `change` deletes the rule. */
const save = ({ seller, account }: Props, kind: string, name: string, change: object | null): Promise<void> =>
  saveAccountRules(seller.id, account, { [kind === "tag" ? "tags" : "brands"]: { [name]: change } });

export function ProductRules(props: Props): ReactNode {
  const list = usePaged("GET /tenants/:tenant/product-rules", {
    params: { tenant: props.seller.id },
    query: { account: props.account },
  });
  return (
    <Card
      title={t("Tags and brands")}
      about={t("A listing's own rule goes first, then a tag's, then its brand's, and then the account's.")}
      actions={<RuleForm {...props} />}
    >
      <PagedTable
        list={list}
        keyOf={({ kind, name }) => `${kind}/${name}`}
        empty={t("No tag or brand has a rule of its own on this account.")}
        columns={{
          [t("For")]: wide(({ kind, name }) => (
            <>
              <Badge>{KINDS[kind]}</Badge> {name}
            </>
          )),
          [t("Markup")]: numeric((rule) => share(rule.markupPercent)),
          [t("Stock buffer")]: numeric((rule) => count(rule.stockBuffer)),
          [t("Share of stock")]: numeric((rule) => share(rule.stockPercent)),
          [t("Stock cap")]: numeric((rule) => count(rule.stockCap)),
          Actions: (rule) => (
            <>
              <RuleForm {...props} rule={rule} />
              <Action
                needs={{ all: ["prices", "settings"] }}
                run={() => save(props, rule.kind, rule.name, null)}
              >
                {t("Delete")}
              </Action>
            </>
          ),
        }}
      />
    </Card>
  );
}

function RuleForm({ rule, ...props }: Props & { rule?: Rule }): ReactNode {
  return (
    <DialogButton
      needs={SOME_RULE}
      label={rule ? t("Edit") : t("Add a rule")}
      title={rule && t("Rule for {name}", { name: rule.name })}
    >
      <ValuesForm
        figures={FIGURES}
        values={rule ?? NEW_RULE}
        currency={props.seller.currency}
        save={(change, entries) =>
          save(props, rule?.kind ?? entries.text("kind"), rule?.name ?? entries.text("name"), change)
        }
      >
        {!rule && (
          <>
            <Select label={t("For")} name="kind" options={Object.entries(KINDS)} />
            <Input label={t("Name")} name="name" required hint={t("Exactly as the products have it")} />
          </>
        )}
      </ValuesForm>
    </DialogButton>
  );
}
