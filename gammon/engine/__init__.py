"""The rules of backgammon. `Position` and `Play` are checked; `rules` and `plays` are the kernels under them."""

from gammon.engine.play import CHANCE, ROLLS, Dice, IllegalPlay, Move, Play
from gammon.engine.player import BatchPlayer, Player, RandomPlayer
from gammon.engine.position import Position

__all__ = [
    "CHANCE",
    "ROLLS",
    "BatchPlayer",
    "Dice",
    "IllegalPlay",
    "Move",
    "Play",
    "Player",
    "Position",
    "RandomPlayer",
]
