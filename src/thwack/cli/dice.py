"""`thwack roll` and `thwack odds`."""

from itertools import pairwise
from typing import Any

import click

from thwack.cli.output import echo_csv, plot_options
from thwack.cli.play_options import echo_json
from thwack.dice.parser import DIALECTS, parse
from thwack.dice.rolling import rolls
from thwack.errors import LimitError, nearest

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
def roll(expression: tuple[str, ...], explain: bool, as_json: bool, **options: Any) -> None:
    """Roll dice, and show every die.

    \b
      thwack roll 4d6kh3 --times 6
      thwack roll "2d6[fire] + 1d8 + 3"
      thwack roll "3d6!" --dice 6,2,3,4

    \b
    ~1~ dropped   1->4 rerolled   6! exploded   1 as 2 raised or capped
    5* a success  1f a failure
    """
    for number, one in enumerate(rolls(" ".join(map(str.strip, expression)), **options)):
        if as_json:
            echo_json(one.to_dict())
        else:
            click.echo(f"{one.reading}\n{one}" if explain and not number else str(one))


MAX_EXPRESSIONS = 26  # each is named by a letter


@click.command("odds", cls=DiceCommand)
@click.argument("expressions", nargs=-1, required=True, metavar="EXPRESSION...")
@dialect_option
@click.option("--exact", is_flag=True, help="Give chances as fractions.")
@click.option("--full", is_flag=True, help="List every total, however many there are.")
@click.option(
    "--table",
    type=click.Choice(["exactly", "at-least", "at-most"], case_sensitive=False),
    default="exactly",
    help="The chances to put side by side, for several expressions.",
)
@explain_option
@plot_options
@click.option("--csv", "as_csv", is_flag=True, help="Print every total as CSV.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each expression.")
def odds(
    expressions: tuple[str, ...],
    dialect: str | None,
    exact: bool,
    full: bool,
    table: str,
    explain: bool,
    plot: str | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Work out the exact odds of dice, or compare several rolls.

    \b
      thwack odds 4d6kh3
      thwack odds "1d20+5 >= 15" --exact
      thwack odds 2d6 1d12 --plot greatsword.png

    Put quotes round an expression that holds a space, < > ! * or brackets.
    """
    import json

    from thwack.dice import report
    from thwack.dice.distribution import odds as odds_of

    if as_csv and as_json:
        raise click.UsageError("Choose one of --csv and --json.")
    if len(expressions) > MAX_EXPRESSIONS:
        raise LimitError(f"At most {MAX_EXPRESSIONS} expressions can be compared, not {len(expressions)}.")
    texts = [text.strip() for text in expressions]
    if rest := next((text for text in texts[1:] if text.startswith(("+", "-", "\u2212", "*")) or text == "/"), None):
        raise click.UsageError(
            f'{rest[:20]!r} could be part of the roll before it. Put quotes round a roll, as in "2d6 + 3", '
            'or brackets round one that starts with a sign, as in "(-1d4)".'
        )
    for text in texts:  # find every slip before the first long calculation
        parse(text, dialect)

    several = [odds_of(text, dialect=dialect) for text in texts]
    if as_json:
        output = "\n".join(map(json.dumps, report.records(several, exact=exact)))
    elif as_csv:
        output = report.spreadsheet(several, exact=exact)
    elif len(several) == 1:
        output = report.report(several[0], exact=exact, full=full)
    else:
        output = report.comparison(several, table.replace("-", " "), exact=exact, full=full)
    if plot is not None:
        report.plot(several, plot)
    if explain and not as_json:
        click.echo("\n".join(one.reading for one in several), err=as_csv)
    (echo_csv if as_csv else click.echo)(output)
