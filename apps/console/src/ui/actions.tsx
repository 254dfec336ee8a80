// Everything that changes something. Each shows only to a caller who has what it `needs`, by default `settings`.

import { createContext, use, useState, type ReactNode } from "react";

import { useChange, useMe } from "../api";
import { t } from "../language/text";
import type { Needs } from "../permissions";
import { Notice, type Parent } from "./basics";
import { Entries } from "./entries";
import { confirm, Declined, Dialog, toast, type Question } from "./overlays";

type Variant = "primary" | "danger";

/** If it gives a string, that is shown to the person. */
type Work<Input = void> = (input: Input) => Promise<unknown>;

/** Lets a form close the dialog that it is in, and need what that does. */
const InDialog = createContext<{ close?: () => void; needs?: Needs }>({});

export function Action({
  run,
  ask,
  variant,
  disabled,
  onlyReads,
  needs = onlyReads ? {} : "settings",
  children,
}: Parent & {
  run: Work;
  ask?: Question;
  variant?: Variant;
  disabled?: boolean;
  onlyReads?: boolean;
  needs?: Needs;
}): ReactNode {
  const change = useChange(async () => {
    try {
      if (ask) await confirm(ask);
      const outcome = await run();
      if (typeof outcome === "string") toast(outcome);
    } catch (error) {
      if (!(error instanceof Declined)) toast((error as Error).message, "bad");
    }
  });
  const { has, may } = useMe();
  return (
    (onlyReads ? has(needs) : may(needs)) && (
      <button
        type="button"
        className={variant}
        disabled={disabled}
        aria-busy={change.isPending}
        onClick={() => change.start()}
      >
        {children}
      </button>
    )
  );
}

interface FormProps extends Parent {
  readonly submit: string;
  /** The button that closes its dialog. By default "Cancel". */
  readonly leave?: string;
  readonly run: Work<Entries>;
  readonly variant?: Variant;
  readonly needs?: Needs;
}

export function Form({
  submit,
  leave = t("Cancel"),
  run,
  variant = "primary",
  needs,
  children,
}: FormProps): ReactNode {
  const { close, needs: ofDialog } = use(InDialog);
  const maySend = useMe().may(needs ?? ofDialog ?? "settings");
  const change = useChange(async (form: HTMLFormElement) => {
    const outcome = await run(new Entries(form));
    if (typeof outcome === "string") toast(outcome);
    close?.();
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        change.start(event.currentTarget);
      }}
    >
      <fieldset className="fields" disabled={!maySend}>
        {children}
      </fieldset>
      {change.error && !(change.error instanceof Declined) && (
        <Notice tone="bad">{change.error.message}</Notice>
      )}
      {maySend && (
        <footer className="row">
          {close && (
            <button type="button" onClick={close}>
              {leave}
            </button>
          )}
          <button className={variant} aria-busy={change.isPending}>
            {submit}
          </button>
        </footer>
      )}
    </form>
  );
}

/** A dialog that the form in it can close. */
export function FormHolder({
  title,
  onClose,
  needs,
  children,
}: Parent & { title: string; onClose: () => void; needs?: Needs }): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <InDialog value={{ close: onClose, needs }}>{children}</InDialog>
    </Dialog>
  );
}

interface DialogProps extends Parent {
  readonly label: string;
  /** By default the label. */
  readonly title?: string;
  readonly needs?: Needs;
}

/** A button that opens its content in a dialog. */
export function DialogButton({
  label,
  title = label,
  icon,
  variant,
  needs,
  children,
}: DialogProps & { icon?: ReactNode; variant?: Variant | "alarm" }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    useMe().may(needs ?? "settings") && (
      <>
        <button type="button" className={variant} onClick={() => setOpen(true)}>
          {icon} {label}
        </button>
        {isOpen && (
          <FormHolder title={title} needs={needs} onClose={close}>
            {children}
          </FormHolder>
        )}
      </>
    )
  );
}

export function FormDialog({ label, title, ...form }: FormProps & DialogProps): ReactNode {
  return (
    <DialogButton label={label} title={title} needs={form.needs}>
      <Form {...form} />
    </DialogButton>
  );
}
