const SHEET_PATH =
  /^\/spreadsheets(?:\/u\/\d+)?\/d\/(e\/)?([\w-]+)(?:\/(?:edit|view|preview|htmlview|pubhtml|pub)?)?$/;

export const isGoogleSheet = ({ hostname, pathname }: URL): boolean =>
  hostname === "docs.google.com" && pathname.startsWith("/spreadsheets/");

/** The links that Google Sheets gives people lead to a page. This is the file of the sheet that such a page shows. */
export function fileUrlOf(link: string): URL {
  const url = new URL(link);
  const [, published, key] = (isGoogleSheet(url) && SHEET_PATH.exec(url.pathname)) || [];
  if (key === undefined || ["csv", "tsv", "xlsx"].includes(url.searchParams.get("output") ?? "")) return url;
  const file = new URL(
    `https://docs.google.com/spreadsheets/d/${published ? `e/${key}/pub?single=true&output=csv` : `${key}/export?format=csv`}`,
  );
  const sheet = new URLSearchParams(url.hash.slice(1)).get("gid") ?? url.searchParams.get("gid");
  if (sheet === null) file.searchParams.delete("single");
  else file.searchParams.set("gid", sheet);
  return file;
}
