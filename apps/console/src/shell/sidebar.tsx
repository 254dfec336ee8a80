import { sum } from "es-toolkit";
import {
  Activity,
  ChartColumn,
  FileCode,
  Inbox,
  KeyRound,
  Search,
  Users,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";

import { useApi, useMe, useSellers, type Seller } from "../api";
import { count } from "../format";
import { LanguageSwitch } from "../language/switch";
import { t } from "../language/text";
import logo from "../logo.svg";
import { SignedInAs } from "../people/signed-in-as";
import { OVERSEEING } from "../permissions";
import { sellerHref, useAddress, useTenantInView } from "../router";
import type { Parent } from "../ui/basics";
import { SELLER_PAGES } from "./pages";

function Link({
  href,
  icon: Icon,
  isCurrent,
  children,
}: Parent & { href: string; icon: LucideIcon; isCurrent: boolean }): ReactNode {
  return (
    <a href={href} aria-current={isCurrent && "page"}>
      <Icon />
      {children}
    </a>
  );
}

function Waiting(): ReactNode {
  const waiting = sum(Object.values(useApi("GET /inbox", { query: {} }).data?.causes ?? {}));
  return waiting > 0 && <span className="tally">{count(waiting)}</span>;
}

export function Sidebar(): ReactNode {
  const me = useMe();
  const [section, , page = ""] = useAddress().path;
  const inView = useTenantInView();
  const seller = useSellers().data?.find((each) => each.id === (me.tenant ?? inView));
  const oversees = me.has(OVERSEEING);
  return (
    <aside className="sidebar">
      <div className="brand">
        <img src={logo} alt="" /> Shelfsync
      </div>
      <nav aria-label={t("Main")}>
        {(oversees || me.tenant === null) && (
          <Link href="#/" icon={Activity} isCurrent={!section}>
            {t("Fleet")}
          </Link>
        )}
        {oversees && (
          <Link href="#/inbox" icon={Inbox} isCurrent={section === "inbox"}>
            {t("Inbox")} <Waiting />
          </Link>
        )}
        {me.tenant === null && me.has("reports") && (
          <Link href="#/reports" icon={ChartColumn} isCurrent={section === "reports"}>
            {t("Fleet reports")}
          </Link>
        )}
        {me.tenant === null && me.has("settings") && (
          <Link href="#/rules-file" icon={FileCode} isCurrent={section === "rules-file"}>
            {t("Rules file")}
          </Link>
        )}
        {me.isOperator && me.has("settings") && (
          <Link href="#/people" icon={Users} isCurrent={section === "people"}>
            {t("People")}
          </Link>
        )}
        {me.isOperator && me.has("settings") && (
          <Link href="#/keys" icon={KeyRound} isCurrent={section === "keys"}>
            {t("Keys")}
          </Link>
        )}
      </nav>
      {seller && (
        <nav aria-label={t("Seller")}>
          <h2 title={seller.name}>{seller.name}</h2>
          {SELLER_PAGES.filter(({ needs }) => me.has(needs)).map(({ path, label, icon }) => (
            <Link
              key={path}
              href={sellerHref(seller.id, path)}
              icon={icon}
              isCurrent={section === "sellers" && (page === "accounts" ? "" : page) === path}
            >
              {label}
            </Link>
          ))}
        </nav>
      )}
      <LanguageSwitch />
      <SignedInAs />
    </aside>
  );
}

export function SellerPicker(): ReactNode {
  const sellers = useSellers().data ?? [];
  const go = (input: HTMLInputElement, matches: (seller: Seller) => boolean): void => {
    const seller = sellers.find(({ id }) => id === input.value) ?? sellers.find(matches);
    if (!seller) return;
    input.value = "";
    location.hash = sellerHref(seller.id);
  };
  if (useMe().tenant) return <span />;
  return (
    <div className="search">
      <Search />
      <input
        list="sellers"
        aria-label={t("Go to seller")}
        placeholder={t("Go to seller")}
        // A pick from the list, unlike a keystroke, has no input type of its own.
        onInput={({ currentTarget, nativeEvent }) =>
          /^(undefined|insertReplacementText)$/.test(nativeEvent.inputType) && go(currentTarget, () => false)
        }
        onKeyDown={({ key, currentTarget }) => {
          const typed = currentTarget.value.trim().toLowerCase();
          if (key === "Enter" && typed)
            go(currentTarget, ({ id, name }) => `${id} ${name}`.toLowerCase().includes(typed));
        }}
      />
      <datalist id="sellers">
        {sellers.map(({ id, name }) => (
          <option key={id} value={id} label={name} />
        ))}
      </datalist>
    </div>
  );
}
