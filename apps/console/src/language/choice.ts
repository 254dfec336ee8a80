import { LANGUAGES, speak, type Catalog, type Language } from "./text";

const STORED_AS = "shelfsync-language";

/** Each is a download of its own. */
const CATALOGS: Record<Language, () => Promise<{ parts: Record<string, Catalog> }>> = {
  en: () => Promise.resolve({ parts: {} }),
  ru: () => import("./all-ru"),
  nl: () => import("./all-nl"),
};

/** The one that was chosen here, or else the first of the browser's that the console speaks. */
export async function loadLanguage(): Promise<void> {
  const language =
    [localStorage.getItem(STORED_AS), ...navigator.languages]
      .map((tag) => tag?.split("-")[0] ?? "")
      .find((tag): tag is Language => Object.hasOwn(LANGUAGES, tag)) ?? "en";
  const { parts } = await CATALOGS[language]();
  speak(language, Object.fromEntries(Object.values(parts).flatMap((part) => Object.entries(part))));
  document.documentElement.lang = language;
}

/** The page loads again, so no field keeps a number that was written for the other language. */
export function chooseLanguage(language: string): void {
  localStorage.setItem(STORED_AS, language);
  location.reload();
}
