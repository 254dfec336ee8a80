import { t } from "../language/text";
import { readAmountMinor, readNumber } from "../typed-numbers";

/** What was typed in a form. A value that cannot be read throws an error that names its field, and gets the focus. */
export class Entries {
  readonly #data: FormData;

  constructor(private readonly form: HTMLFormElement) {
    this.#data = new FormData(form);
  }

  text(name: string): string {
    return this.texts(name)[0] ?? "";
  }

  texts(name: string): string[] {
    return this.#data.getAll(name).flatMap((value) => (typeof value === "string" ? value.trim() : []));
  }

  lines(name: string): string[] {
    return this.text(name)
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  }

  /** A copy in memory, which no later edit on disk changes. */
  async file(name: string): Promise<File> {
    const file = this.#data.get(name) as File;
    const bytes = await file.arrayBuffer().catch((cause: unknown) => {
      throw new Error(
        t("{name} has changed since it was chosen, or cannot be read. Choose it again.", { name: file.name }),
        {
          cause,
        },
      );
    });
    return new File([bytes], file.name);
  }

  has(name: string): boolean {
    return this.#data.has(name);
  }

  money(name: string, currency: string): number {
    return this.#read(name, (text) => readAmountMinor(text, currency));
  }

  whole(name: string): number {
    return this.#read(name, (text) => Number(readNumber(text, 0)));
  }

  /** Undefined for an empty field. */
  optionalWhole(name: string): number | undefined {
    return this.text(name) ? this.whole(name) : undefined;
  }

  percent(name: string): number {
    return this.#read(name, (text) => Number(readNumber(text, 3)));
  }

  /** Exact, as text. */
  rate(name: string): string {
    return this.#read(name, (text) => readNumber(text, 20));
  }

  #read<Value>(name: string, read: (text: string) => Value): Value {
    try {
      return read(this.text(name));
    } catch (cause) {
      const input = this.form.elements.namedItem(name) as HTMLInputElement;
      input.focus();
      throw new Error(`${input.dataset.label ?? name}: ${(cause as Error).message}`, { cause });
    }
  }
}
