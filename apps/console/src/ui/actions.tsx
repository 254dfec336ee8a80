// Everything that changes something. A read-only key sees none of it.

import { createContext, use, useState, type ReactNode } from "react";

import { useChange, useMe } from "../api";
import { t } from "../language/text";
import { Notice, type Parent } from "./basics";
import { Entries } from "./entries";
import { confirm, Declined, Dialog, toast, type Question } from "./overlays";

type Variant = "primary" | "danger";

/** If it gives a string, that is shown to the person. */
type Work<Input = void> = (input: Input) => Promise<unknown>;

/** Lets a form close the dialog that it is in. */
const CloseDialog = createContext<(() => void) | null>(null);

export function Action({
  run,
  ask,
  variant,
  disabled,
  onlyReads,
  children,
}: Parent & {
  run: Work;
  ask?: Question;
  variant?: Variant;
  disabled?: boolean;
  onlyReads?: boolean;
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
  return (
    (useMe().canWrite || onlyReads) && (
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
}

export function Form({
  submit,
  leave = t("Cancel"),
  run,
  variant = "primary",
  children,
}: FormProps): ReactNode {
  const close = use(CloseDialog);
  const { canWrite } = useMe();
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
      <fieldset className="fields" disabled={!canWrite}>
        {children}
      </fieldset>
      {change.error && !(change.error instanceof Declined) && (
        <Notice tone="bad">{change.error.message}</Notice>
      )}
      {canWrite && (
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
  children,
}: Parent & { title: string; onClose: () => void }): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <CloseDialog value={onClose}>{children}</CloseDialog>
    </Dialog>
  );
}

interface DialogProps extends Parent {
  readonly label: string;
  /** By default the label. */
  readonly title?: string;
}

/** A button that opens its content in a dialog. */
export function DialogButton({
  label,
  title = label,
  icon,
  variant,
  children,
}: DialogProps & { icon?: ReactNode; variant?: Variant | "alarm" }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    useMe().canWrite && (
      <>
        <button type="button" className={variant} onClick={() => setOpen(true)}>
          {icon} {label}
        </button>
        {isOpen && (
          <FormHolder title={title} onClose={close}>
            {children}
          </FormHolder>
        )}
      </>
    )
  );
}

export function FormDialog({ label, title, ...form }: FormProps & DialogProps): ReactNode {
  return (
    <DialogButton label={label} title={title}>
      <Form {...form} />
    </DialogButton>
  );
}
