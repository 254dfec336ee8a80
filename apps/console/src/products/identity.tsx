// What a product is called, what it is made of, and which offers sell it.

import { useState, type ReactNode } from "react";

import { writeAll, type Explanation, type Seller } from "../api";
import { t } from "../language/text";
import { sellerHref } from "../router";
import { FormDialog } from "../ui/actions";
import { Input } from "../ui/fields";

export interface ProductProps {
  readonly seller: Seller;
  readonly product: Explanation;
}

export function Rename({ seller, product: { sku } }: ProductProps): ReactNode {
  return (
    <FormDialog
      needs="content"
      label={t("Rename")}
      title={t("Rename {sku}", { sku })}
      submit={t("Rename product")}
      run={async (entries) => {
        const newSku = entries.text("newSku");
        await writeAll("POST /tenants/:tenant/products/rename", { tenant: seller.id }, [{ sku, newSku }]);
        location.replace(sellerHref(seller.id, "products", newSku));
        return t("{sku} is now {newSku}.", { sku, newSku });
      }}
    >
      <Input
        label={t("New SKU")}
        name="newSku"
        required
        wide
        hint={t(
          "It keeps its stock, orders, listings and history, and nothing changes on a marketplace. Files and ERPs may go on using {sku}.",
          { sku },
        )}
      />
    </FormDialog>
  );
}

export function SetParts({ seller, product: { sku, parts } }: ProductProps): ReactNode {
  return (
    <FormDialog
      needs={{ all: ["stock", "content"] }}
      label={parts.length > 0 ? t("Change parts") : t("Make a bundle")}
      title={t("Parts of {sku}", { sku })}
      submit={t("Save parts")}
      run={async (entries) => {
        const given = entries
          .texts("part")
          .flatMap((part, row) => (part ? [{ sku: part, quantity: entries.whole(`units-${row}`) }] : []));
        if (given.length + parts.length === 0) throw new Error(t("Give the SKU of a part."));
        await writeAll("PATCH /tenants/:tenant/bundles", { tenant: seller.id }, [{ sku, parts: given }]);
        return given.length > 0
          ? t("{sku} is a bundle of {n, plural, one {# part} other {# parts}}.", { sku, n: given.length })
          : t("{sku} is a plain product again, and needs stock of its own.", { sku });
      }}
    >
      <p className="wide quiet">
        {t(
          "A bundle has no stock of its own: it follows its scarcest part, and live listings do so at once. Clear a SKU to take that part out.",
        )}
      </p>
      <PartFields parts={parts} />
    </FormDialog>
  );
}

function PartFields({ parts }: Pick<Explanation, "parts">): ReactNode {
  const [rows, setRows] = useState(parts.length + 1);
  return Array.from({ length: rows }, (_, row) => [
    <Input
      key={`part-${row}`}
      label={t("SKU of part {row}", { row: row + 1 })}
      name="part"
      defaultValue={parts[row]?.sku}
      onChange={() => setRows(Math.max(rows, row + 2))}
    />,
    <Input
      key={`units-${row}`}
      label={t("Units of part {row}", { row: row + 1 })}
      name={`units-${row}`}
      inputMode="numeric"
      defaultValue={parts[row]?.unitsPerItem ?? 1}
    />,
  ]);
}
