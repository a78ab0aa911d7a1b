// What each system declares: its fields, rolls, actions and rules. Every form is made from this.

import { at, call } from "./server.js";

const known = new Map();

async function once(address) {
  if (!known.has(address)) known.set(address, await call(address));
  return known.get(address);
}

export const allSystems = () => once("/api/systems");
export const systemNamed = (name) => once(at`/api/systems/${name}`);
export const starterOf = async (name) => structuredClone((await systemNamed(name)).starter);
