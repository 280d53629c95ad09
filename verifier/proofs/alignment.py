"""The change that is left to judge once the proofs have had their say."""

from verifier.change.comparison import Comparison
from verifier.context import Context
from verifier.proofs import align


def aligned(context: Context) -> Comparison:
    """From a base that behaves as the real one, but already has every proven rename, move and reshaping."""
    return context.shared(_compare)


def _compare(context: Context) -> Comparison:
    base = align(context).base
    return (
        context.comparison if base is context.comparison.base else Comparison(base, context.comparison.head)
    )
