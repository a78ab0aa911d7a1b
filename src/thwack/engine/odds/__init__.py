"""Exact odds: of one attack, and of how many rounds of it drop the target."""

from thwack.engine.odds.attack_odds import AttackOdds, DamageOdds
from thwack.engine.odds.duel import Duel
from thwack.engine.odds.rounds_to_drop import RoundsToDrop

__all__ = ["AttackOdds", "DamageOdds", "Duel", "RoundsToDrop"]
