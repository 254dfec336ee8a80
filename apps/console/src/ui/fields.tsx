import { Search } from "lucide-react";
import { useEffect, useId, useState, type ComponentProps, type ReactNode } from "react";

import { t } from "../language/text";
import { hrefWith, setQuery, useAddress } from "../router";

const TYPING_PAUSE_MS = 250;

export const SLUG_HINT = t("Lower-case letters, digits, - and _");

interface Labelled {
  readonly label: string;
  readonly hint?: ReactNode;
  /** Takes a whole row of the form. */
  readonly wide?: boolean;
}

function Field({
  label,
  hint,
  wide,
  control,
}: Labelled & {
  control: (props: { id: string; "aria-describedby": string; "data-label": string }) => ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <div className={wide ? "field wide" : "field"}>
      <label htmlFor={id}>{label}</label>
      {control({ id, "aria-describedby": `${id}-hint`, "data-label": label })}
      <small id={`${id}-hint`}>{hint}</small>
    </div>
  );
}

export function Input({
  label,
  hint,
  wide,
  unit,
  ...input
}: Labelled & ComponentProps<"input"> & { unit?: string }): ReactNode {
  return (
    <Field
      {...{ label, hint, wide }}
      control={(props) => (
        <div className="input">
          <input autoComplete="off" {...props} {...input} />
          {unit && <span>{unit}</span>}
        </div>
      )}
    />
  );
}

export function TextArea({ label, hint, ...area }: Labelled & ComponentProps<"textarea">): ReactNode {
  return <Field {...{ label, hint }} wide control={(props) => <textarea rows={4} {...props} {...area} />} />;
}

export type Options = readonly (string | readonly [value: string, label: string])[];

const optionsOf = (options: Options): ReactNode =>
  options.map((option) => {
    const [value, label] = typeof option === "string" ? [option, option] : option;
    return (
      <option key={value} value={value}>
        {label}
      </option>
    );
  });

export function Select({
  label,
  hint,
  wide,
  options,
  ...select
}: Labelled & ComponentProps<"select"> & { options: Options }): ReactNode {
  return (
    <Field
      {...{ label, hint, wide }}
      control={(props) => (
        <select {...props} {...select}>
          {optionsOf(options)}
        </select>
      )}
    />
  );
}

export function Choice({
  label,
  hint,
  type = "checkbox",
  ...input
}: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <label className="choice wide">
      <input type={type} {...input} />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

interface RadiosProps<Value extends string> {
  readonly name: string;
  readonly options: Readonly<Record<Value, Labelled>>;
  /** Without it, the person has to choose. */
  readonly initial?: Value;
  readonly onChange?: (value: Value) => void;
}

export function Radios<Value extends string>({
  name,
  options,
  initial,
  onChange,
}: RadiosProps<Value>): ReactNode {
  return Object.entries<Labelled>(options).map(([value, { label, hint }]) => (
    <Choice
      key={value}
      type="radio"
      required
      {...{ name, value, label, hint }}
      defaultChecked={value === initial}
      onChange={() => onChange?.(value as Value)}
    />
  ));
}

// Filters live in the address, so that a view can be shared and Back works.

interface Filter {
  /** Of the parameter in the address. */
  readonly name: string;
  readonly label: string;
}

export function SearchFilter({ name, label }: Filter): ReactNode {
  const applied = useAddress().query[name] ?? "";
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined) return undefined;
    const timer = setTimeout(() => {
      setQuery({ [name]: typed });
      setTyped(undefined);
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [name, typed]);
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={200}
        value={typed ?? applied}
        onChange={({ target }) => setTyped(target.value)}
      />
    </div>
  );
}

export function SelectFilter({ name, label, options }: Filter & { options: Options }): ReactNode {
  return (
    <select
      aria-label={label}
      value={useAddress().query[name] ?? ""}
      onChange={({ target }) => setQuery({ [name]: target.value })}
    >
      {optionsOf(options)}
    </select>
  );
}

export function DayFilter({ name, label }: Filter): ReactNode {
  return (
    <label className="row quiet">
      {label}
      <input
        type="date"
        max="9999-12-31"
        defaultValue={useAddress().query[name]}
        onChange={({ target }) => setQuery({ [name]: target.value })}
      />
    </label>
  );
}

/** `options` has the labels by value. The tab under "" is the default. */
export function Tabs({ name, label, options }: Filter & { options: Record<string, string> }): ReactNode {
  const current = useAddress().query[name] ?? "";
  return (
    <nav className="tabs" aria-label={label}>
      {Object.entries(options).map(([value, text]) => (
        <a key={value} href={hrefWith({ [name]: value })} aria-current={value === current}>
          {text}
        </a>
      ))}
    </nav>
  );
}
