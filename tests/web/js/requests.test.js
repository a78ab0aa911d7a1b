import assert from "node:assert/strict";
import test from "node:test";

import { Requests } from "../../../src/thwack/web/static/common/requests.js";

globalThis.location = { pathname: "/" };
globalThis.localStorage = { getItem: () => null };

test("an action whose replies are all lost lands once when it is pressed again, and the next is a new one", async () => {
  const heard = new Set();
  let [lost, told] = [3, 0];
  globalThis.fetch = async (_, { body }) => {
    const { request } = JSON.parse(body);
    const repeated = heard.has(request);
    heard.add(request);
    if (lost-- > 0) throw new TypeError("Failed to fetch");
    return Response.json({ repeated });
  };
  const requests = new Requests(() => told++);
  await assert.rejects(requests.post("/do", { action: "fireball" }, { revision: 1 }), /only count once/);
  await requests.post("/do", { action: "fireball" }, { revision: 2 });
  assert.deepEqual([heard.size, told], [1, 1]);
  await requests.post("/do", { action: "fireball" }, { revision: 2 });
  assert.deepEqual([heard.size, told], [2, 1]);
});
