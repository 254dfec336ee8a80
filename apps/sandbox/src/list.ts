// One line for each simulator. Nothing else outside its own folder names it.

export { amazon } from "./amazon";
export { marktplaats } from "./marktplaats";
export { bol } from "./bol";
export { ozon } from "./ozon";
export { wildberries } from "./wildberries";
export { yandexMarket } from "./yandex-market";
