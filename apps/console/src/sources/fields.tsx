// Each kind's part of a source's form. A field's name is that of its setting.

import { useState, type ReactNode } from "react";

import { useApi } from "../api";
import { duration } from "../format";
import { t } from "../language/text";
import { Choice, Input, Radios, Select, TextArea } from "../ui/fields";
import type { Kind } from "./kinds";
import { writeWarehouses, type Saved } from "./settings";

interface Props {
  readonly tenant: string;
  /** Absent for a new source. */
  readonly saved?: Saved;
}

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const SKU_FIELDS = [
  ["article", t("Article (Артикул)")],
  ["code", t("Code (Код)")],
  ["externalCode", t("External code (Внешний код)")],
] as const;

/** A value that was set through the API is offered too, so that saving keeps it. */
function Period({
  label,
  name,
  hint,
  value,
  usual,
}: {
  label: string;
  name: string;
  hint?: string;
  value: number;
  usual: readonly number[];
}): ReactNode {
  const options = [...new Set([...usual, value])]
    .toSorted((a, b) => a - b)
    .map(
      (seconds) =>
        [String(seconds), usual.includes(seconds) ? duration(seconds) : t("{n} s", { n: seconds })] as const,
    );
  return <Select {...{ label, name, hint, options }} defaultValue={value} />;
}

function Quiet({ saved, initial = DAY }: { saved?: Saved; initial?: number }): ReactNode {
  return (
    <Period
      label={t("Tell me if it is quiet for")}
      name="quietAfterSeconds"
      value={saved?.quietAfterSeconds ?? initial}
      usual={[HOUR, 6 * HOUR, DAY, 3 * DAY, 7 * DAY]}
      hint={t("It then shows in the inbox")}
    />
  );
}

function Every({
  saved,
  initial,
  usual,
}: {
  saved?: Saved;
  initial: number;
  usual: readonly number[];
}): ReactNode {
  return (
    <Period
      label={t("Read every")}
      name="everySeconds"
      value={saved?.everySeconds ?? initial}
      usual={usual}
    />
  );
}

function Secret({
  saved,
  hint,
  ...input
}: {
  saved?: Saved;
  label: string;
  name: string;
  type: string;
  hint: string;
}): ReactNode {
  return (
    <Input
      {...input}
      wide
      required={!saved}
      autoComplete={input.type === "password" ? "new-password" : "off"}
      placeholder={saved && t("Leave empty to keep the stored one")}
      hint={t("{hint} It is stored encrypted, and never shown again.", { hint })}
    />
  );
}

const Simulated = ({ saved }: { saved?: Saved }): ReactNode => (
  <Choice label={t("It is simulated, in the sandbox")} name="sandbox" defaultChecked={saved?.sandbox} />
);

const PriceType = ({ saved }: { saved?: Saved }): ReactNode => (
  <Input
    label={t("Price type")}
    name="priceType"
    defaultValue={saved?.priceType}
    hint={t("Its name. Needed if there are several")}
  />
);

const Warehouses = ({ saved, hint }: { saved?: Saved; hint: string }): ReactNode => (
  <TextArea
    label={t("Warehouses")}
    name="warehouses"
    rows={2}
    placeholder="Основной склад = main"
    defaultValue={writeWarehouses(saved?.warehouses)}
    hint={t("One on each line: its name there = the warehouse here. Others are left out. {hint}", { hint })}
  />
);

function Counting({ saved, system }: { saved?: Saved; system: string }): ReactNode {
  const [figures, setFigures] = useState(saved?.figures ?? "");
  return (
    <>
      <Select
        label={t("Who keeps the count")}
        name="figures"
        wide
        value={figures}
        onChange={({ target }) => setFigures(target.value)}
        options={[
          ["", t("As each warehouse is set now")],
          ["gross", t("{system}, whose figures include ordered units until they ship", { system })],
          ["net", t("{system}, whose figures leave out the orders that it has booked", { system })],
        ]}
        hint={t(
          "By default Shelfsync does: it takes each new figure for a count, and lowers it as orders ship.",
        )}
      />
      {figures && (
        <Input
          label={t("Assume booked after")}
          name="assumeBookedAfterSeconds"
          unit={t("s // seconds")}
          inputMode="numeric"
          wide
          defaultValue={saved?.assumeBookedAfterSeconds}
          hint={t(
            "How soon {system} surely knows of an order, or with gross figures of its shipment. Too short a time puts sold units on sale.",
            { system },
          )}
        />
      )}
    </>
  );
}

function OneCFields({ saved }: Props): ReactNode {
  const zone = saved?.timeZone ?? "Europe/Moscow";
  return (
    <>
      <PriceType saved={saved} />
      <Select
        label={t("Time zone of 1C")}
        name="timeZone"
        defaultValue={zone}
        options={[...new Set([...Intl.supportedValuesOf("timeZone"), zone])]}
      />
      <Warehouses saved={saved} hint={t("If empty, each keeps its name.")} />
      <Input
        label={t("Or put all stock in")}
        name="totalIn"
        defaultValue={saved?.totalIn}
        hint={t("One warehouse, for each offer's total")}
      />
      <Quiet saved={saved} />
      <Counting saved={saved} system="1C" />
    </>
  );
}

function MoySkladFields({ saved }: Props): ReactNode {
  return (
    <>
      <Secret
        saved={saved}
        label={t("Access token")}
        name="token"
        type="password"
        hint={t("Of a MoySklad user who may see products and stock.")}
      />
      <Select
        label={t("The SKU is the")}
        name="skuField"
        defaultValue={saved?.skuField}
        options={SKU_FIELDS}
      />
      <Select
        label={t("A variant's SKU is the")}
        name="variantSkuField"
        defaultValue={saved?.variantSkuField}
        options={[["", t("Same")], ...SKU_FIELDS]}
      />
      <Warehouses saved={saved} hint={t("If empty, a sole store goes to main.")} />
      <PriceType saved={saved} />
      <Every saved={saved} initial={MINUTE} usual={[10, MINUTE, 5 * MINUTE, 15 * MINUTE]} />
      <Quiet saved={saved} initial={HOUR} />
      <Counting saved={saved} system={t("MoySklad")} />
      <Simulated saved={saved} />
    </>
  );
}

function FeedFields({ tenant, saved }: Props): ReactNode {
  const profiles =
    useApi("GET /tenants/:tenant/import-profiles", { params: { tenant }, query: { limit: 1000 } }, false).data
      ?.items ?? [];
  const ids = new Set([saved?.profile ?? [], profiles.map(({ id }) => id)].flat());
  return (
    <>
      <Secret
        saved={saved}
        label={t("URL")}
        name="url"
        type="url"
        hint={t("It must open without signing in.")}
      />
      <Select
        label={t("Profile")}
        name="profile"
        defaultValue={saved?.profile}
        options={[["", t("None")], ...ids]}
        hint={t("How to read it, saved under Settings")}
      />
      <Every saved={saved} initial={15 * MINUTE} usual={[MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR]} />
      <Quiet saved={saved} />
      <Simulated saved={saved} />
    </>
  );
}

function RatesFields({ saved }: Props): ReactNode {
  return (
    <>
      <Radios<string>
        name="bank"
        initial={saved?.bank}
        options={{
          cbr: { label: t("Bank of Russia") },
          ecb: { label: t("European Central Bank"), hint: t("It has no rate for the rouble.") },
        }}
      />
      <Every saved={saved} initial={15 * MINUTE} usual={[15 * MINUTE, HOUR]} />
      <Quiet saved={saved} />
      <Simulated saved={saved} />
    </>
  );
}

export const FIELDS: Readonly<Record<Kind, (props: Props) => ReactNode>> = {
  commerceml: OneCFields,
  moysklad: MoySkladFields,
  feed: FeedFields,
  rates: RatesFields,
};
