/** Proof of owning a partition. Kafka says who owns it; the epoch lets Postgres refuse a former owner. */
export interface Fence {
  readonly group: string;
  readonly partition: number;
  readonly epoch: number;
}
