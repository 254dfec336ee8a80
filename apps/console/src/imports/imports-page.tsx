import type { ReactNode } from "react";

import type { Seller } from "../api";
import { t } from "../language/text";
import { Card, Page } from "../ui/basics";
import { FileImport } from "./file-import";
import { ImportList } from "./import-list";

export function ImportsPage({ seller }: { seller: Seller }): ReactNode {
  return (
    <Page title={t("Imports")} about={t("Products, prices and stock from the seller's files.")}>
      <FileImport seller={seller} />
      <Card title={t("Earlier imports")}>
        <ImportList tenant={seller.id} />
      </Card>
    </Page>
  );
}
