// Editing one roster: its creatures down the side, and the form for the chosen one.

import { debounced, download, fill, h, keyedList } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { at, call, latestOnly } from "../common/server.js";
import { systemNamed } from "../common/systems.js";
import { button, menu, notice, problemLine, textBox } from "../common/widgets.js";
import { musterDialog } from "../fight/start.js";
import { keepSaved } from "./draft.js";
import { creatureForm, freeName, houseForm, renamed, under, without } from "./forms.js";

const HOUSE = ""; // No creature has this name.
const ENDINGS = { TOML: "toml", JSON: "json", CSV: "csv" };

export async function editor(screen, draft, { query, signal }) {
  const { roster } = draft;
  const system = await systemNamed(roster.system);
  const [list, sheet, status, trouble] = [h("ul"), h("div"), h("span", "Saved"), h("div")];
  const checking = latestOnly(signal);
  const nameBox = textBox(draft.name, (name) => ((draft.name = name), save()), {
    "aria-label": "Roster’s name",
    class: ["title"],
    maxlength: 100,
  });
  const save = keepSaved(
    draft,
    (words) => (fill(status, words), nameBox.value !== draft.name && (nameBox.value = draft.name)),
  );
  let [chosen, form, problems] = [null, null, []];

  const updateList = keyedList(list, ({ name, side, wrong, current }) =>
    h(
      "li",
      h(
        "button",
        { type: "button", onclick: () => open(name), "aria-current": current || null, "data-focus": `open ${name}` },
        h("span", name || "House rules"),
        wrong ? h("span.wrong", { role: "img", title: "Has a problem" }, icon("warning")) : h("small", side),
      ),
    ),
  );

  function showList() {
    const isWrong = (name) => under(problems, ...(name === HOUSE ? ["house"] : ["creatures", name])).length > 0;
    const row = (name) => [
      name,
      { name, side: roster.creatures[name]?.side, wrong: isWrong(name), current: name === chosen },
    ];
    updateList([...Object.keys(roster.creatures), HOUSE].map(row));
    if (!signal.aborted) history.replaceState(null, "", at`#/roster/${draft.id}?open=${chosen}`);
  }

  async function check() {
    ({ problems } = await call("/page/check", { body: { roster }, signal: checking.next() }));
    const homeless = problems.filter(({ path }) => path[0] !== "house" && path.length < 2);
    fill(
      trouble,
      homeless.map(({ error }) => problemLine(error)),
    );
    form.show(problems);
    showList();
  }
  const checkSoon = debounced(250, check);

  function onEdit() {
    checking.cancel();
    save();
    checkSoon();
  }

  function onRename(old, name) {
    roster.creatures = renamed(roster.creatures, old, (chosen = name));
    onEdit();
    showList();
  }

  function add(wanted, creature) {
    const name = freeName(roster.creatures, wanted);
    roster.creatures = { ...roster.creatures, [name]: structuredClone(creature) };
    onEdit();
    open(name);
    sheet.querySelector("input").select();
  }

  /** Take `name` out of `owner[key]`, and offer to put it back. */
  function remove(owner, key, name) {
    const [value, from] = [owner[key][name], chosen];
    const change = (table) => ((owner[key] = table), onEdit(), open(from));
    change(without(owner[key], name));
    notice(`Deleted ${name}.`, {
      offer: ["Undo", () => change({ ...owner[key], [freeName(owner[key], name)]: value })],
    });
  }

  function open(name) {
    chosen =
      name === HOUSE || Object.hasOwn(roster.creatures, name) ? name : (Object.keys(roster.creatures)[0] ?? HOUSE);
    const actions = {
      onEdit,
      onRename,
      onCopy: () => add(chosen, roster.creatures[chosen]),
      onDelete: () => remove(roster, "creatures", chosen),
      onDeleteAttack: (attack) => remove(roster.creatures[chosen], "attacks", attack),
    };
    form = chosen === HOUSE ? houseForm(system, roster, onEdit) : creatureForm(system, roster, chosen, actions);
    fill(sheet, form.element);
    form.show(problems);
    showList();
  }

  const exportAs = (ending) => async () =>
    download(`${draft.name || "roster"}.${ending}`, (await call("/page/export", { body: { roster, ending } })).text);
  const exports = Object.entries(ENDINGS).map(([label, ending]) => [`As ${label}`, exportAs(ending)]);
  const buttons = [
    menu("Export", exports, { icon: "download" }),
    button("Try in the lab", () => (location.hash = `#/lab/simulate?roster=saved:${draft.id}`), { icon: "chart" }),
    button("Start a fight", () => musterDialog(draft), { icon: "sword", kind: "primary" }),
  ];
  const about = h("span.muted", h("a", { href: "#/roster/all" }, "All rosters"), ` · ${system.title} · `, status);
  const newCreature = button("Add a creature", () => add("new creature", {}), { icon: "plus", kind: "dashed" });
  fill(
    screen,
    h("div.toolbar", h("div.whose", nameBox, about), h("div.buttons", buttons)),
    trouble,
    h("div.editor", h("nav.index", { "aria-label": "Creatures" }, list, newCreature), sheet),
  );
  open(query.get("open"));
  await check();
}
