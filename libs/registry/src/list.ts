// One line for each marketplace. Every service, the API, the CLI and the console take their lists from here.

export { ozon } from "@shelfsync/ozon";
export { wildberries } from "@shelfsync/wildberries";
export { yandexMarket } from "@shelfsync/yandex-market";
export { bol } from "@shelfsync/bol";
export { amazon } from "@shelfsync/amazon";
export { marktplaats } from "@shelfsync/marktplaats";
