"""The lab's commands: `thwack compare`, `sweep`, `tune`, `simulate`, `day` and `build`."""

import re
from typing import Any

import click

import thwack
from thwack.cli import lab_options, output, play_options
from thwack.cli.lab_options import Asked, attacks, question
from thwack.display.text import plain
from thwack.errors import ThwackError


def _variants(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[dict[str, str]]:
    return [play_options.assignments(ctx, param, tuple(re.split(r",(?=[^,={}]+=[^}]*(?:$|\{))", one))) for one in given]


@question("ROSTER [ATTACKER TARGET...]", "Rank attacks, whole turns and tactics, or variants of a battle.")
@lab_options.with_option("ATTACK", "An attack or action to compare, or `tactics`.  [default: all of them]")
@click.option(
    "--try",
    "variants",
    metavar="KEY=VALUE,...",
    multiple=True,
    callback=_variants,
    help="A variant to rank beside the attack as written.",
)
@click.option(
    "--tactics",
    metavar="[NAME:] LIST",
    multiple=True,
    help="Tactics to rank. In a battle, start with whose they are. A name alone tries several.",
)
@lab_options.vary_options
@lab_options.set_option("Change a field in every option.")
@play_options.feature_option
@click.option("--by", metavar="MEASURE", help="What to rank by.  [default: rounds, or for a battle hp_lost]")
@lab_options.measure_option
@lab_options.battle_options
def compare(asked: Asked, using: tuple[str, ...], **options: Any) -> None:
    """Rank ATTACKER's options against each TARGET, and say which is best.

    A key is a field of the attack, or starts with attacker., target. or house. Measures are rounds (to drop),
    median, damage, damage_over_N, hit, critical, out, out_by_N, never, and the chances that
    `attack --odds --json` lists.

    Without ATTACKER and TARGET, it simulates the battle with each variant. Keys and measures are then as in
    `thwack sweep --help`.

    \b
    Examples:
      thwack compare party.toml smuggler trooper droid
      thwack compare party.toml knight trooper --try special=heavy,bonus=5 --try grip=normal
      thwack compare party.toml knight trooper --vary grip --by damage
      thwack compare party.toml --tactics smuggler --try knight.saber.special=heavy
    """
    source, names = asked.source_and_names()
    if len(names) == 1:
        raise ThwackError("Name an attacker, and at least one target.")
    options["using"] = attacks(using, battle=not names)
    asked.echo(asked.run(thwack.compare, source, next(iter(names), None), names[1:], **options))


@question("ROSTER [ATTACKER TARGET...]", "Vary fields over ranges, as a table or a plot.")
@lab_options.vary_options
@lab_options.measure_option
@lab_options.either_question
@click.option("--lines", is_flag=True, help="Plot the second field as lines, and not as a heat map.")
@lab_options.battle_options
def sweep(asked: Asked, using: tuple[str, ...], lines: bool, **options: Any) -> None:
    """Measure an attack, or a whole battle, for every combination of some values.

    With ATTACKER and TARGET, the odds are exact. A key is a field of the attack, or starts with attacker.,
    target. or house. Measures are rounds (to drop), median, damage, damage_over_N, hit, critical, out, out_by_N,
    never, and the chances that `attack --odds --json` lists.

    Without them, the battle is simulated. A key is CREATURE.FIELD, CREATURE.ATTACK.FIELD, SIDE.FIELD, house.RULE
    or field.apart. Measures are win (the first side's); loses_someone, death, wipe and hp_lost (the party's); any of
    those with .SIDE; draw and rounds; down, dead, hp, dealt and taken with .CREATURE; and
    spent.CREATURE.COUNTER.

    \b
    Examples:
      thwack sweep party.toml knight droid --vary target.defense=10..25
      thwack sweep party.toml knight droid --vary bonus=5..15 --vary damage=2d8..6d8 --plot saber.png
      thwack sweep party.toml --vary droid.max_hp=40..120:20 --csv
      thwack sweep party.toml --vary trooper.count=1..6 --measure loses_someone,hp_lost
      thwack sweep party.toml knight droid --vary attacker.level=2..8:2 --along bonus=5..11:2
    """
    from thwack.lab.sweeping import check_plottable

    source, names = asked.source_and_names()
    attacker, targets = next(iter(names), None), names[1:]
    if asked.plot:
        check_plottable(len(options["vary"]) + (len(targets) > 1) + (len(using) > 1 and bool(names)))
    options["using"] = attacks(using, battle=not names)
    asked.echo(asked.run(thwack.sweep, source, attacker, targets, **options), lines=lines)


def _only_one(flag: str, metavar: str, about: str) -> play_options.Decorator:
    def check(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> str:
        if len(given) > 1:
            raise ThwackError(f"Tuning takes one {flag}. To see several at once, use `thwack sweep`.")
        return given[0]

    return click.option(flag, metavar=metavar, required=True, multiple=True, callback=check, help=about)


@question("ROSTER [ATTACKER TARGET]", "Find the value of a field that meets a goal.")
@_only_one(
    "--vary",
    "KEY[=VALUES]",
    "The field, and the values to choose from, such as 2d6..10d6. By default, those near its own.",
)
@_only_one("--goal", "GOAL", 'A measure and its aim: rounds=4, or "win>=70%" in quotes.')
@lab_options.along_option
@lab_options.either_question
@lab_options.battle_options
def tune(asked: Asked, vary: str, using: tuple[str, ...], **options: Any) -> None:
    """Find the value of one field at which an attack, or a whole battle, meets a goal, or say that none does.

    Name ATTACKER and TARGET for an attack's exact odds. Keys and measures are as in `thwack sweep --help`.

    \b
    Examples:
      thwack tune party.toml knight droid --vary target.max_hp --goal rounds=4
      thwack tune party.toml --vary foes.defense --goal win=70%
      thwack tune party.toml --vary trooper.count --goal "under 5% to lose anyone"
      thwack tune party.toml --vary droid.cannons.damage=1d10..8d10 --goal "down.knight<=50%"
    """
    source, names = asked.source_and_names()
    if names[2:]:
        raise ThwackError("Tuning takes one attack and one target.")
    field, equals, values = vary.partition("=")
    # In the library, `field` is what is tuned.
    options |= {"setting": options["field"], "field": field.strip(), "within": values if equals else None}
    asked.echo(asked.run(thwack.tune, source, *names, using=attacks(using, battle=not names), **options))


@question("ROSTER", "Fight a whole battle many times, and say who wins.")
@lab_options.battle_options
@click.option("--precision", metavar="MARGIN", help="Fight on until each side's wins are this close, such as 0.5%.")
@lab_options.with_option("CREATURE=ATTACK", "The attack that a creature always uses.")
@lab_options.set_option("Change a field: boss.max_hp=80, boss.claw.damage=2d8, foes.defense=15 or house.RULE=VALUE.")
@click.option("--replay", metavar="N", help="Print the log of fight number N. Give the run's --seed too.")
def simulate(asked: Asked, using: tuple[str, ...], replay: str | None, **options: Any) -> None:
    """Fight to the end, many times over. Without --side, each creature fights on the `side` in its ROSTER.

    \b
    Examples:
      thwack simulate party.toml
      thwack simulate party.toml --side knight --side "trooper*3" --precision 0.5%
      thwack simulate party.toml --seed 1 --replay 7
      thwack simulate --fight
    """
    source, names = asked.source_and_names()
    if names:
        raise ThwackError(
            f"Creatures go after --side, with commas between and no spaces, so {names[0]!r} is out of place: "
            '--side a,b --side "c*3".'
        )
    options["using"] = attacks(using, battle=True)
    if replay is None:
        asked.echo(asked.run(thwack.simulate, source, **options))
        return
    if asked.as_csv or asked.plot:
        raise ThwackError("--replay prints one fight's log, so leave out --csv and --plot.")
    asked.echo(asked.run(thwack.simulate, source, **options | {"trials": 1, "precision": None}).replay(replay))


@question("ROSTER [ENCOUNTER|short|long]...", "Fight several encounters in a row, and say where the party breaks.")
@lab_options.party_option
@click.option("--times", metavar="N", help="Go through the whole list this many times.")
@click.option("--rest", metavar="short|long", help="Rest between any two encounters that have no rest between them.")
@lab_options.set_option("Change a field all day: party.level=6, wolf.max_hp=20 or house.RULE=VALUE.")
@lab_options.sampling_options
def day(asked: Asked, **options: Any) -> None:
    """Play an adventuring day many times over, with wounds, effects and what is spent carried from fight to fight.

    An ENCOUNTER is creatures, copies and sides with commas between, from the roster or the bestiary. With none, it is
    everyone who is not in the party.

    \b
    Examples:
      thwack day party.toml "trooper*2" short droid
      thwack day party.toml "wolf*6" "ogre,goblin warrior*4" short troll
      thwack day party.toml --times 3
    """
    asked.echo(asked.run(thwack.day, *asked.source_and_names(one_will_do=True), **options))


@question("ROSTER", "Propose encounters for a party, each checked by simulation.")
@click.option("--goal", metavar="GOAL", multiple=True, help="How hard. See above.  [default: hard]")
@lab_options.party_option
@click.option("--from", "origin", metavar="bestiary|roster", help="Where foes come from.  [default: any bestiary]")
@click.option("--type", metavar="TYPE", multiple=True, help="Only foes of this type. May be repeated.")
@click.option("--habitat", metavar="PLACE", multiple=True, help="Only foes that are met there, such as crypt or swamp.")
@click.option("--cr", "--challenge", metavar="RATING", help="Only this rating or range in the bestiary: 1/4, 3..5, ..2")
@click.option("--foe", "foes", metavar="NAME", multiple=True, help="Only these foes. May be repeated.")
@click.option("--without", metavar="NAME", multiple=True, help="Never this foe. May be repeated.")
@play_options.table_option("--where", "where", "FIELD=VALUE", "Only such foes.")
@click.option("--most", metavar="N", help="The most foes in an encounter.  [default: 12]")
@click.option("--proposals", metavar="N", help="How many to propose.  [default: 4]")
@click.option("--start", metavar="N", help="Start proposal N as the current fight. Give the run's --seed too.")
@click.option("--save", metavar="N FILE", nargs=2, help="Write the party and proposal N as a roster.")
@lab_options.set_option("Change a field of the roster: party.level=6 or house.RULE=VALUE.")
@lab_options.sampling_options
def build(asked: Asked, start: str | None, save: tuple[str, str] | None, **options: Any) -> None:
    """Propose different encounters for the party in ROSTER, from the bestiary or from the roster's other creatures.

    A goal is easy, medium, hard or deadly, or limits on win, loses_someone, wipe, hp_lost and rounds, or several.

    \b
    Examples:
      thwack build party.toml --goal "hard, but under 10% to lose anyone"
      thwack build party.toml --goal medium --goal "rounds<=4" --type undead
      thwack build party.toml --seed 7 --start 2
    """
    from thwack.roster.writing import write_roster
    from thwack.saving import check_free

    source, names = asked.source_and_names()
    if names:
        raise ThwackError(f"{names[0]!r} is out of place. Put a goal after --goal, in quotes, and foes after --foe.")
    if save and not output.is_forced():
        check_free(save[1])
    result = asked.run(thwack.build, source, **options)
    asked.echo(result)
    for_a_program = asked.as_csv or asked.as_json
    started, saved = (result.pick(number) if number else None for number in (start, save and save[0]))
    if save and saved:
        write_roster(saved.roster, save[1], replace=output.is_forced())
        click.echo(f"\nWrote {plain(save[1])}.", err=for_a_program)
    if started:
        started.start()
        click.echo(f"\nStarted a fight with {plain(started.name)}. `thwack fight show` shows it.", err=for_a_program)
    elif not (save or for_a_program):
        click.echo(f"To fight one, run this again with --seed {result.seed} --start N, or keep it with --save N FILE.")
