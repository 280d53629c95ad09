"""Moves definitions to a new or existing module."""

from transforms.editing.draft import Draft
from transforms.finding.modules import file_for
from transforms.finding.targets import find_symbol
from transforms.moving.definitions import move_symbols
from transforms.specs import Move


def apply(draft: Draft, spec: Move) -> None:
    symbols = [find_symbol(draft, target) for target in spec.targets]
    move_symbols(draft, symbols, file_for(draft, spec.to, symbols[0].path), spec.keep_old)
