import { uniq } from "es-toolkit";
import type { ReactNode } from "react";

import { useApi, writeAll, type Seller } from "../api";
import { t } from "../language/text";
import { FormDialog } from "../ui/actions";
import { Badge } from "../ui/basics";
import { TextArea } from "../ui/fields";

/** Tags belong to the catalog and not to a rules file, so there is no plan to show. */
export function Tags({ seller, sku }: { seller: Seller; sku: string }): ReactNode {
  const params = { tenant: seller.id };
  const product = useApi("GET /tenants/:tenant/products", { params, query: { sku } }).data?.items[0];
  if (!product) return null;
  return (
    <div className="row" role="group" aria-label={t("Tags")}>
      {product.brand && <span className="quiet">{t("Brand: {brand}", { brand: product.brand })}</span>}
      {product.tags.length === 0 && <span className="quiet">{t("This product has no tags.")}</span>}
      {product.tags.map((tag) => (
        <Badge key={tag} tone="info">
          {tag}
        </Badge>
      ))}
      <FormDialog
        needs="content"
        label={t("Edit tags")}
        title={t("Tags of {sku}", { sku })}
        submit={t("Save tags")}
        run={async (entries) => {
          const typed = entries.lines("tags").flatMap((line) => line.split(","));
          const tags = uniq(typed.map((tag) => tag.trim()).filter(Boolean));
          if (tags.join() === product.tags.join()) return t("Nothing was changed.");
          await writeAll("PATCH /tenants/:tenant/products", params, [{ sku, tags }]);
          return t("Saved.");
        }}
      >
        <TextArea
          label={t("Tags")}
          name="tags"
          defaultValue={product.tags.join("\n")}
          hint={t(
            "Write one on each line. If a tag has a rule, live listings follow it at once, unless a guard holds the price.",
          )}
        />
      </FormDialog>
    </div>
  );
}
