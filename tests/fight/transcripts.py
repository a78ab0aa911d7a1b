"""Plays the scripted fights. After a change of wording, run this file to rewrite them, and read the difference.

With `--store`, it also keeps each system's fight under stored/ for the current file format, if there is none yet.
"""

import json
import shlex
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from thwack.cli import main
from thwack.fight import Fight
from thwack.fight.store import FORMAT

SCRIPTS = Path(__file__).with_name("scripts")
STORED = Path(__file__).with_name("stored")
SYSTEMS = sorted(path.stem for path in SCRIPTS.glob("*.txt"))


def play(system, folder):
    """The transcript that a script's commands give today, and the fight that they leave."""
    shutil.copy(SCRIPTS / f"{system}.toml", folder)
    blocks = []
    with chdir(folder):
        for line in (SCRIPTS / f"{system}.txt").read_text(encoding="utf-8").splitlines():
            if line.startswith("$ thwack fight "):
                result = CliRunner().invoke(main, ["fight", "--file", "the.fight", *shlex.split(line)[3:]])
                assert result.exit_code == 0, f"{line}\n{result.output}"
                blocks.append(f"{line}\n{result.output}")
        return "\n".join(blocks), Fight("the.fight")


if __name__ == "__main__":
    for system in SYSTEMS:
        with tempfile.TemporaryDirectory() as folder:
            transcript, fight = play(system, folder)
            (SCRIPTS / f"{system}.txt").write_text(transcript, encoding="utf-8")
            kept = STORED / f"{system}-format-{FORMAT}.fight"
            if "--store" in sys.argv and not kept.exists():
                shutil.copy(fight.path, kept)
                shown = {key: fight.show()[key] for key in ("round", "turn", "order", "creatures")}
                shown["headlines"] = [event["headline"] for e in fight.log()["entries"] for event in e["events"]]
                kept.with_suffix(".json").write_text(json.dumps(shown, indent=1) + "\n")
