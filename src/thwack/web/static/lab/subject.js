// What the lab asks about: a roster or a fight, read afresh for each question, and the way to change it for good.

import { at, call } from "../common/server.js";
import { systemNamed } from "../common/systems.js";
import { notice } from "../common/widgets.js";
import { changed, fold, likeMonster, tableAt } from "../roster/changes.js";
import { draftOf, newDraft } from "../roster/draft.js";
import { packed, rosterAt, unpacked } from "../roster/sources.js";
import { listed, setting } from "./plan.js";

/** @import * as Api from "thwack-api" */
/** @import { System } from "../common/systems.js" */
/** @import { Change, Table } from "../roster/changes.js" */
/** @import { Question } from "./address.js" */
/** @import { Dial } from "./dials.js" */
/**
 * @typedef {Omit<Api.Subject, "roster"> & Origin} Subject
 *
 * @typedef {object} Origin
 * @property {string} source Where it is from, as in roster/sources.js, or `moment:` and a fight as it once stood.
 * @property {Table} own Its `roster` or its `moment`, as a question or a link holds it.
 * @property {Table} content The same with the plan's monsters, which for a moment are its `newcomers`.
 * @property {Change[]} additions What brings those monsters into its roster.
 * @property {Table} roster Each creature in full, with what it takes from `like`.
 * @property {System} system
 */

/** @param {string} source */
const parts = (source) => [source.split(":")[0], source.slice(source.indexOf(":") + 1)];
/** @param {Subject} subject */
export const isFight = ({ source }) => parts(source)[0] === "fight";

/** @type {(roster: Table, monsters: string[][]) => Change[]} */
const bringingIn = (roster, monsters) =>
  monsters
    .filter(([name]) => !Object.keys(tableAt(roster, "creatures")).map(fold).includes(fold(name)))
    .map(([name, side, count, monster = name]) => ({
      path: ["creatures", name],
      add: { ...likeMonster(monster), side, count: Number(count) },
    }));

/** @type {(source: string, monsters: string[][]) => Promise<Subject>} */
export async function readSubject(source, monsters) {
  const [kind, rest] = parts(source);
  const moment =
    kind === "fight" ? await call(at`/page/lab/fights/${rest}`) : kind === "moment" && (await unpacked(rest));
  const own = moment ? { moment } : { roster: await rosterAt(source) };
  const roster = own.roster ?? { system: moment.roster.system };
  const system = await systemNamed(roster.system);
  const additions = bringingIn(roster, system.has_bestiary ? monsters : []);
  const added = additions.reduce(changed, roster);
  const content = !additions.length ? own : moment ? { moment, newcomers: added } : { roster: added };
  return { source, own, content, additions, system, ...(await call("/page/lab/subject", { body: content })) };
}

/** A source that holds the subject itself, so that it means the same later and on another computer. @param {Subject} subject */
export const frozen = async ({ own }) =>
  own.moment ? `moment:${await packed(own.moment)}` : `packed:${await packed(own.roster)}`;

/** @type {(subject: Subject, plan: Question, values: [Dial, unknown][]) => Promise<void>} */
async function changeFight(subject, plan, values) {
  const { source, own, content } = subject;
  let { revision } = own.moment;
  /** @type {(command: string, body: object) => Promise<void>} */
  const send = async (command, body) =>
    void ({ revision } = await call(at`/api/fights/${parts(source)[1]}/${command}`, { body: { ...body, revision } }));
  const isNew = (/** @type {string} */ name) => Object.hasOwn(tableAt(content, "newcomers", "creatures"), name);
  const ofNewcomers = values.filter(([{ path }]) => path[0] === "creatures" && isNew(path[1]));
  const newcomers = ofNewcomers
    .flatMap(([dial, value]) => setting(subject, content.newcomers, dial, value))
    .reduce(changed, content.newcomers);
  for (const { name, side, count } of listed(subject, plan).filter((one) => isNew(one.name) && Number(one.count)))
    await send("add", { name, source: newcomers, copies: Number(count), set: { side } });
  for (const [{ path, entry }, value] of values.filter((one) => !ofNewcomers.includes(one))) {
    const [part, name, ...keys] = [...path, ...(entry === undefined ? [] : [entry])];
    if (part === "house") await send("edit_house", { changes: { [[name, ...keys].join(".")]: value } });
    else await send("edit", { names: [name], changes: { [keys.join(".")]: value } });
  }
}

/**
 * Give fields these values for good, and bring in all of the plan's monsters. A starter or a link cannot change, so it
 * becomes a saved roster. Returns the source that then has them.
 * @type {(subject: Subject, plan: Question, values: [Dial, unknown][]) => Promise<string>}
 */
export async function keep(subject, plan, values) {
  const { source, own, content, additions, system } = subject;
  const [kind, id] = parts(source);
  if (kind === "fight") {
    await changeFight(subject, plan, values);
    notice("The fight is changed. Undo there takes it back.");
    return source;
  }
  const now = new Map(listed(subject, plan).map(({ name, side, count }) => [name, { side, count: Number(count) }]));
  const changes = [
    ...additions.map(({ path, add }) => ({
      path,
      add: { ...Object(add), ...now.get(path[1]) },
    })),
    ...values.flatMap(([dial, value]) => setting(subject, content.roster ?? subject.roster, dial, value)),
  ];
  if (kind === "saved") {
    (await draftOf(id)).edit(
      "Changes from the lab",
      ...changes.map((change) => ({ ...change, path: ["roster", ...change.path] })),
    );
    notice("The roster is changed. Undo there takes it back.");
    return source;
  }
  const name = `Tuned ${system.name} roster`;
  const made = await newDraft(
    name,
    changes.reduce(changed, own.roster ?? (await call("/page/lab/subject", { body: own })).roster),
  );
  notice(`Saved as ${name}.`);
  return `saved:${made}`;
}
