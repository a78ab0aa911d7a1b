"""The question that odds answer."""

from typing import NamedTuple

from thwack.engine.pieces import Attack, Creature, House
from thwack.engine.system import System


class Duel(NamedTuple):
    """One attack, made again and again on one target by an attacker that does not change."""

    system: System
    house: House
    attacker: Creature
    attack: Attack
    target: Creature
