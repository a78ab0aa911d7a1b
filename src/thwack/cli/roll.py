"""`thwack roll`."""

from itertools import pairwise

import click

from thwack.dice.parser import DIALECTS
from thwack.dice.rolling import rolls
from thwack.errors import nearest

dialect_option = click.option(
    "--dialect",
    type=click.Choice(DIALECTS, case_sensitive=False),
    help="Settle the spellings that these programs read differently.",
)
explain_option = click.option("--explain", is_flag=True, help="Say in words how the expression was read.")


class DiceCommand(click.Command):
    """Lets an expression start with a minus sign, as `-1d4` does, and still catches a mistyped option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = [name for parameter in self.get_params(ctx) for name in parameter.opts]
        for word in args:
            name = word.partition("=")[0]
            if name.startswith("--") and name[2:3].isalpha() and name not in known and not ctx.resilient_parsing:
                raise click.UsageError(f"There is no option {name!r}. {nearest(name, known)}", ctx)
        valued = [name for p in self.params if isinstance(p, click.Option) and not p.is_flag for name in p.opts]
        for at, (before, word) in enumerate(pairwise(["", *args])):
            if word[:1] == "-" and word[1:2] != "-" and word not in known and before not in valued:
                args[at] = f" {word}"  # or Click would find its own -h in `-2d6kh1`
        return super().parse_args(ctx, args)


@click.command("roll", cls=DiceCommand)
@click.argument("expression", nargs=-1, required=True)
@click.option("--dice", metavar="FACES", help="Faces rolled at the table, such as 3,3,5,6.")
@click.option("--times", type=click.IntRange(min=1), default=1, metavar="N", help="Roll this many times.")
@dialect_option
@click.option("--seed", type=int, metavar="N", help="Get the same rolls every time.")
@explain_option
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each roll.")
def command(
    expression: tuple[str, ...],
    dice: str | None,
    times: int,
    dialect: str | None,
    seed: int | None,
    explain: bool,
    as_json: bool,
) -> None:
    """Roll dice, and show every die.

    \b
      thwack roll 4d6kh3 --times 6
      thwack roll "2d6[fire] + 1d8 + 3"
      thwack roll "3d6!" --dice 6,2,3,4

    \b
    ~1~ dropped   1->4 rerolled   6! exploded   1 as 2 raised or capped
    5* a success  1f a failure
    """
    made = rolls(" ".join(map(str.strip, expression)), times, seed=seed, dice=dice, dialect=dialect)
    for number, roll in enumerate(made):
        if as_json:
            import json

            click.echo(json.dumps(roll.to_dict()))
        else:
            click.echo(f"{roll.reading}\n{roll}" if explain and not number else str(roll))
