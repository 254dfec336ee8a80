import { scaledToPool } from "./database";

test("G8: in a pool of two or more, a limited kind of work gets a connection and leaves another", () => {
  for (const limit of [3, 4])
    for (let poolSize = 2; poolSize <= 20; poolSize++) {
      const scaled = scaledToPool(limit, { poolSize });
      expect(scaled).toBeGreaterThan(0);
      expect(scaled).toBeLessThan(poolSize);
      if (poolSize >= 10) expect(scaled).toBe(limit);
    }
});
