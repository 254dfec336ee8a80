// Stock that is read from a table in a seller's own database: declaring such a source, and running its
// connector in Kafka Connect. The erp-ingest service folds what the connector streams into the catalog.

export { watchErpConnectors } from "./background";
export { declaration } from "./declaration";
export { listConnectorStreams } from "./queries";
export { declareSource, declaredSource, removeSource } from "./sources";
