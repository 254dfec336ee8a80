// node send-catalog.ts URL OFFERS plays one exchange from 1C, and prints its size and how long it took.
import { randomUUID } from "node:crypto";

import { importXml, offersXml, OneC } from "../../../apps/cli/dist/demo/one-c.js";
import { rounded, sum } from "./stats.ts";

const [url, size] = process.argv.slice(2);
const offers = Array.from({ length: Number(size) }, (_, index) => ({
  id: randomUUID(),
  article: `АРТ-${index}`,
  name: `Кружка керамическая с рисунком № ${index}`,
  prices: { Розничная: 100 + (index % 5000) },
  total: (index % 7) + (index % 11),
  stock: { Основной: index % 7, Магазин: index % 11 },
}));
const files = { "import.xml": importXml(offers), "offers.xml": offersXml(offers) };
const xmlMegabytes = rounded(sum(Object.values(files).map((xml) => Buffer.byteLength(xml))) / 1e6);
const startedMs = performance.now();
await new OneC(url, process.env.API_KEY).sendCatalog(files, { zip: true });
console.log(JSON.stringify({ xmlMegabytes, seconds: rounded((performance.now() - startedMs) / 1000) }));
