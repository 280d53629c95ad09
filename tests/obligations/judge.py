"""Meets a module's obligations within this process: real marks and probes, and one check as the suite."""

import sys
import types
from collections import defaultdict

import pytest

from verifier.obligations.collect import raised
from verifier.obligations.model import Executed
from verifier.proofs.alignment import aligned
from verifier.suite.inside import instrument
from verifier.suite.inside.faults import FAULTS
from verifier.suite.inside.trees import encode

PATH = "subject.py"


def compiled(source, edits=(), marks=()):
    plan = {
        "edits": [(edit.address, edit.replaced, encode(list(edit.nodes))) for edit in edits],
        "marks": [(mark.address, mark.watch, number) for number, mark in enumerate(marks)],
    }
    return compile(instrument.apply(plan, source), PATH, "exec", dont_inherit=True)


def attempt(source, check, edits=(), marks=()):
    """Whether the module loaded, what was raised, and whether a mark was hit."""
    module, hits, is_loaded = types.ModuleType("subject"), defaultdict(bool), False
    vars(module).update(FAULTS, __vd_hit__=hits)
    sys.modules["subject"] = module
    try:
        exec(compiled(source, edits, marks), vars(module))
        is_loaded = True
        exec(check, {**vars(module), "raises": pytest.raises, "subject": module})
    except (Exception, pytest.fail.Exception) as error:
        return is_loaded, error, bool(hits)
    finally:
        del sys.modules["subject"]
    return True, None, bool(hits)


def is_noticed(probe, source, check):
    is_loaded, error, _ = attempt(source, check, probe.edits)
    is_unknown = isinstance(error, NameError | ImportError | SyntaxError) if probe.restores else not is_loaded
    return probe.optional if is_unknown else error is not None


def unmet_in(way, source, check):
    if attempt(source, check)[1]:
        return "the check fails on the base"
    for demand in way.demands:
        if isinstance(demand, Executed):
            if not attempt(source, check, marks=[demand.mark])[2]:
                return f"line {demand.part.line}: {demand.message}"
        elif not any(is_noticed(probe, source, check) for probe in demand.probes):
            return f"line {demand.probes[0].part.line}: {demand.probes[0].label}"
    return None


def open_obligations(context, check):
    """For each that stays open, what each of its ways lacks."""
    files = {file.path: file for file in aligned(context).files}
    assert attempt(context.comparison.files[0].new, check)[1] is None
    found = [
        [unmet_in(way, files[PATH].old if way.on_base else files[PATH].new, check) for way in each.ways]
        for each in raised(context).obligations
    ]
    return [lacks for lacks in found if all(lacks)]
