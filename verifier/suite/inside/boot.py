"""Turns a fresh Python process into a recorded one."""

from __future__ import annotations

import builtins
import os

from . import journal, loading, redirect, watch
from .faults import FAULTS


def start() -> None:
    try:
        journal.load(os.environ[journal.REQUEST_VARIABLE])
    except OSError:
        return  # a process that outlived its run
    journal.context = os.environ.get(journal.CONTEXT_VARIABLE, "")
    builtins.__dict__.update(FAULTS, __vd_hit__=journal.hits, __vd_once__=journal.first_hits)
    redirect.install()
    loading.install()
    watch.install()
