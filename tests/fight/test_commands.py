import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from starters import SYSTEMS

import thwack
from thwack import engine
from thwack.cli import main
from thwack.engine import Action, Flag, Record, System, Whole, stat, state
from thwack.fight import Fight
from thwack.fight.commands import DECLARED
from thwack.systems import register


def test_the_fixed_interface_on_a_bare_roster(run):
    creatures = {"a": {"attacks": {"x": {"damage": "2d8"}}}, "b": {"max_hp": 40, "defense": 10, "threshold": 30}}
    Path("bare.json").write_text(json.dumps({"system": "sagas", "creatures": creatures}))
    run("--file", "f", "start", "bare.json")
    run("--file", "f", "next")
    hit = json.loads(run("--file", "f", "attack", "a", "b", "--dice", "attack=14", "--dice", "damage=4,7", "--json"))
    assert (hit["damage"], hit["target"]["hp"], hit["rolls"]) == (11, 29, {"attack": [14], "damage": [4, 7]})
    for words in (["damage", "b", 9], ["heal", "b", 2], ["next"], ["undo"], ["redo"]):
        run("--file=f", *words)
    shown = json.loads(run("show", "--json", "--file", "f"))
    assert (shown["round"], shown["creatures"]["b"]["hp"]) == (2, 22)
    assert "b 29 → 20 hp" in run("--file", "f", "log")
    assert "29" not in run("--file", "f", "log", "--players")


@pytest.mark.parametrize(
    ("system", "words", "expected"),
    [
        ("elemental", "damage bandit 5 --nonlethal", {"nonlethal": 5, "lethal": 0}),
        ("sagas", "damage trooper 5 --stun", {"stun": 5, "hp": 33}),
        ("sagas", "damage trooper --steps 2", {"condition": 2, "hp": 33}),
        ("hero", "damage thug 3", {"stun": 7, "body": 4}),
        ("hero", "damage thug 3 --body", {"stun": 10, "body": 1}),
        ("d6", "damage trooper --status wounded-twice", {"status": "wounded_twice"}),
        ("rise", "heal wolf 99", {"hp": 20}),
        ("rise", "set wolf ogre hp=3", {"hp": 3}),
    ],
)
def test_options_come_from_the_system(start, run, system, words, expected):
    fight = start(system)
    run(*words.split())
    assert expected.items() <= fight.creature(words.split()[1]).state().items()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("damage troper 5", "Did you mean 'trooper'"),
        ("damage trooper -5", "-5 is too low"),
        ("damage trooper 1e99", "not a whole number"),
        ("damage trooper " + "9" * 5000, "not a whole number"),
        ("damage trooper --stun", "Say how much"),
        ("damage trooper knight", "Say how much"),
        ("damage trooper nobody 2d6", "no creature 'nobody'"),
        ("damage trooper Trooper 2d6", "named twice"),
        ("damage trooper 2d6*2", "sum of dice"),
        ("damage trooper knight 2d6 --dice damage=7,1", "cannot be 7"),
        ("damage trooper 2d6 --total damage=13", "cannot total 13"),
        ("damage \udcff 1", "no creature"),
        ("atack knight trooper", "Did you mean 'attack'"),
        ("stanch knight", "no command 'stanch'"),
        ("attack knight trooper Trooper", "named twice"),
        ("attack knight trooper --odds --dice attack=3", "leave out --dice"),
        ("recover knight", "already at the top"),
        ("set knight", "Say what to change"),
        ("set knight hp=999", "above max_hp"),
        ("add trooper x0", "too low"),
        ("add trooper 6", "add trooper x6"),
        ("initiative knight 18", "NAME=N"),
        ("undo", "nothing to undo"),
        ("undo 0", "too low"),
        ("log --last -1", "too low"),
        ("show knight --players", "for the game master"),
        ("use sags", "Did you mean 'sagas'"),
        ("save next.xlsx", "Choose from .toml"),
        ("save missing/next.toml", "Cannot write"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(start, run, words, message):
    fight = start("sagas")
    before = fight.path.read_bytes()
    error = run(*words.split(), status=2)
    assert message in error
    assert error.count("\n") == 1
    assert fight.path.read_bytes() == before


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("action", ["damage", "heal"])
def test_dice_on_several_do_what_their_total_does_to_each(start, run, system, action):
    typed, rolled = start(system), start(system)
    names, before = rolled.order[:2], rolled.show()["creatures"]
    for fight in (typed, rolled):
        fight.damage(names, 1)
    for name in names:
        typed.act(action, name, options={"amount": 2})
    run(action, *names, "2d6-3", "--dice", f"{action}=1,4")
    assert rolled.show()["creatures"] == typed.show()["creatures"]
    rolled.undo(2)
    assert rolled.show()["creatures"] == before


def test_dice_are_rolled_once_for_all_and_never_heal(start):
    fight = start("rise")
    first, second = fight.damage(["ogre", "wizard"], "9d6").events
    assert len(first["rolls"]["damage"]) == 9
    assert first["rolls"]["damage"] == second["rolls"]["damage"]
    assert "-8, which counts as 0" in str(fight.damage("wolf", "1d4-9", dice={"damage": [1]}))
    assert fight.creature("wolf").hp == 16


@pytest.mark.parametrize("names", [None, 5, []])
def test_names_of_the_wrong_kind_are_bad_input(start, names):
    with pytest.raises(thwack.RosterError, match="creature"):
        start("rise").damage(names, 1)


def test_a_blast_tells_players_nothing_of_a_hidden_creature(start):
    fight = start("rise")
    fight.damage(["wizard", "ogre"], "1d6", dice={"damage": [5]})
    assert [event["target_name"] for event in fight.log(players=True, last=1)["entries"][0]["events"]] == ["wizard"]


def test_other_actions_take_several_names_or_one_target(start, run):
    fight = start("hero")
    run("brace", "ninja", "thug")
    assert fight.creature("ninja").braced and fight.creature("thug").braced
    start("elemental")
    assert "one creature at a time" in run("heal-with-talent", "pyromancer", "monk", "bandit", status=2)


def test_the_table_fits_a_narrow_terminal(start, run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    start("hero").damage("wyvern", 30)
    shown = run("show")
    assert max(map(len, shown.splitlines())) <= 40
    assert "-4/26" in shown and "out" in shown


def test_fights_are_listed_and_switched(start, run):
    assert "no current fight" in run("show", status=2)
    start("rise")
    start("hero", name="../The Bank Job")
    assert "brace" in run("--help")
    run("use", "rise")
    assert "brace" not in run("--help")
    listed = json.loads(run("list", "--json"))["fights"]
    assert {(row["name"], row["current"]) for row in listed} == {("rise", True), ("The-Bank-Job", False)}


def test_saving_survivors_replaces_a_file_only_when_told_to(start, run):
    start("rise").damage("wolf", 16)
    assert "left out: wolf" in run("save", "next.toml")
    assert "already exists" in run("save", "next.toml", "--all", status=2)
    assert "wolf" not in thwack.load("next.toml").creatures
    run("save", "next.toml", "--all", "--force")
    assert thwack.load("next.toml").creature("wolf").hp == 0


@pytest.mark.parametrize("name", ["<b>*x*</b> [a](b) `c` &amp; | ~~d~~", "1. one", "- dash", "# top", "\\"])
def test_names_stay_text_in_markdown(run, name):
    Fight.start({"system": "rise", "creatures": {name: {"max_hp": 9}}}).damage(name, 1)
    tokens = MarkdownIt("commonmark").enable("strikethrough").parse(run("log", "--markdown"))
    texts = ["".join(child.content for child in token.children) for token in tokens if token.children]
    assert {f"{name} 9 → 8 hp", f"{name}: damage (1)"} <= set(texts)


def test_a_command_that_needs_no_odds_does_not_import_numpy(start):
    start("sagas")
    code = (
        "import sys; from thwack.cli import main\n"
        "main(['fight', 'attack', 'knight', 'trooper'], standalone_mode=False); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


class Sailor(engine.Creature):
    max_hp: int = stat(Whole(1), "Full hit points.")
    hp: int = state(Whole(), "Hit points left.", out_of="max_hp")
    cursed: bool = state(Flag(), "Whether it is cursed.", default=False, secret=True)

    @property
    def out(self):
        return self.hp <= 0


class Hex(Record):
    seed: int = stat(Whole(0), "Hit points that it costs.", default=0)
    lasting: bool = stat(Flag(), "Whether it curses.", default=True)


def test_a_users_own_system_gets_commands_and_keeps_secrets(run, monkeypatch):
    def cast(table, actor, target, options):
        return target.but(hp=target.hp - options.seed, cursed=options.lasting)

    actions = (Action("cast_hex", "Hex another.", cast, Hex, on_others=True), Action("show", "Show off.", cast, Hex))
    monkeypatch.setattr("thwack.systems._registered", {})
    own = {"creature": Sailor, "attack": engine.Attack, "resolve": cast, "rules": (), "rolls": ()}
    register(System(name="salt", title="Salt", actions=actions, **own))
    fight = Fight.start({"system": "salt", "creatures": {name: {"hp": 9, "side": "party"} for name in "ab"}})
    run("cast-hex", "a", "b", "--seed", 2)
    run("do-show", "a", "--no-lasting", "--seed", 1)
    run("damage", "a", 3)
    assert [(one.hp, one.cursed) for one in fight.roster().creatures.values()] == [(5, False), (7, True)]
    assert "cursed" in run("show") and "cursed" in run("log")
    assert "cursed" not in run("show", "--players", "--json") + run("log", "--players", "--json")


def test_a_creature_named_like_dice_is_not_taken_for_the_amount(start):
    fight = start("sagas")
    fight.add("trooper", called="D2")
    command = ["fight", "--file", str(fight.path), "damage", "knight", "D2", "--steps", "1"]
    assert "could be a creature or the amount" in CliRunner().invoke(main, command).output
    assert CliRunner().invoke(main, [*command, "0"]).exit_code == 0
    assert [fight.creature(name).condition for name in ("knight", "D2")] == [1, 1]
    assert CliRunner().invoke(main, [*command[:5], "+D2"]).exit_code == 0


def test_every_declared_command_is_a_method_and_has_help(run):
    for name, declaration in DECLARED.items():
        assert getattr(Fight, name).__doc__ == declaration.function.__doc__
        if declaration.word:
            shown = run(declaration.word, "--help")
            assert all(one.usage.split()[0] in shown for one in declaration.parameters if one.usage)


def test_a_mistyped_keyword_is_not_ignored(start):
    with pytest.raises(TypeError, match="sead"):
        start("rise").next(sead=1)
