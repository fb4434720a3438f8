"""Controls over the pictures of `display`."""

from minibpe.widgets.column_sum import column_sum
from minibpe.widgets.glitch_probe import glitch_probe
from minibpe.widgets.language_costs import language_costs
from minibpe.widgets.lattice_explorer import lattice_explorer
from minibpe.widgets.merge_stepper import merge_stepper, score_stepper
from minibpe.widgets.patch_explorer import patch_explorer
from minibpe.widgets.playground import playground
from minibpe.widgets.trade_off import trade_off
from minibpe.widgets.upload import FilePicker

__all__ = [
    "FilePicker",
    "column_sum",
    "glitch_probe",
    "language_costs",
    "lattice_explorer",
    "merge_stepper",
    "patch_explorer",
    "playground",
    "score_stepper",
    "trade_off",
]
