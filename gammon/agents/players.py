"""The players that come with the package, by name."""

from gammon.agents.gnubg import GnubgPlayer
from gammon.agents.unaided import UnaidedPlayer
from gammon.agents.value.lookahead import NetworkPlayer, checked_plies
from gammon.agents.weights import SHIPPED
from gammon.engine import BatchPlayer, RandomPlayer

#: The players that estimate their chances, and so can look ahead and `rank` plays.
VALUE_PLAYERS = ("td-gammon-0", "td-gammon-2", "best")
PLAYERS = ("random", "unaided", "neurogammon-stand-in", *VALUE_PLAYERS, "gnubg")


def player(name: str, plies: int = 0) -> BatchPlayer:
    """One of the `PLAYERS`. At 0 plies it values each resulting position directly; at 1 or 2 it looks further."""
    if name not in PLAYERS:
        raise ValueError(f"there is no player called {name!r:.60}: choose from {', '.join(PLAYERS)}")
    if name == "gnubg":
        return GnubgPlayer(plies)
    if checked_plies(plies) and name not in VALUE_PLAYERS:
        raise ValueError(f"the player {name!r} cannot look ahead: plies must be 0")
    if name == "random":
        return RandomPlayer()
    if name == "unaided":
        return UnaidedPlayer.load()
    return NetworkPlayer.load(SHIPPED / f"{name}.safetensors", plies)
