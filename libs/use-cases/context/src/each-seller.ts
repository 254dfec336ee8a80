import type { Log } from "@shelfsync/runtime";

/** Serves sellers one after another. One whose turn fails is logged, and costs no other its own (G8). */
export async function forEachSeller<Item extends { readonly tenantId: string }>(
  log: Pick<Log, "error">,
  name: string,
  items: readonly Item[],
  serve: (item: Item) => Promise<unknown>,
): Promise<void> {
  for (const item of items) {
    try {
      await serve(item);
    } catch (error) {
      log.error({ err: error, tenant: item.tenantId }, `${name} failed and will be retried`);
    }
  }
}
