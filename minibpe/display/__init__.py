"""What the chapters and several widgets draw with: tokens, charts, plots and one palette."""

from minibpe.display.pieces import readable
from minibpe.display.plots import plot
from minibpe.display.tokens import show, side_by_side

__all__ = ["plot", "readable", "show", "side_by_side"]
