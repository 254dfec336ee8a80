import type { ReactNode } from "react";

import { useApi, useMe, type Seller } from "../api";
import { t } from "../language/text";
import { accountName, connectedAs } from "../marketplaces";
import { hrefOf } from "../router";
import { Loaded, Page } from "../ui/basics";
import { Doctor } from "./doctor";
import { Notifications } from "./notifications";

export function AccountPage({ seller, id }: { seller: Seller; id: string }): ReactNode {
  const hasSettings = useMe().has("settings");
  const params = { tenant: seller.id, account: id };
  return (
    <Loaded query={useApi("GET /tenants/:tenant/accounts/:account", { params })}>
      {(account) => (
        <Page
          title={accountName(account)}
          about={connectedAs(account)}
          actions={
            <a
              className="button"
              href={hrefOf(["sellers", seller.id, "onboarding"], { account: id, step: "connect" })}
            >
              {t("Credentials")}
            </a>
          }
        >
          {hasSettings && <Notifications params={params} />}
          <Doctor params={params} />
        </Page>
      )}
    </Loaded>
  );
}
