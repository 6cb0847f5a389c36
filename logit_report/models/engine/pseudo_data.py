"""Firth's likelihood with each row's leverage held fixed, which is the plain likelihood of augmented data.

Firth's score is that of data in which row i, of leverage hᵢ = wᵢ·xᵢᵀVxᵢ, has hᵢ/2 more events and hᵢ/2 more non-events
(Heinze and Schemper 2002, Stat Med 21:2409). With the leverages of the fit, these data have the same maximum as Firth's
likelihood, and their refits need no matrix. Their likelihood is concave. By Jensen's inequality it falls away from the
maximum at least as fast as Firth's, so its limits lie within Firth's; and where every leverage is 1, the two are equal.
"""

from __future__ import annotations

import numpy as np

from ...core.parts import Floats
from ...design.links import Link
from ...sample.observations import Observations
from .blocks import DesignBlock
from .kernel import ModelRows
from .solver import Likelihood, Maximum
from .sparse import SparseDesign


def with_fixed_leverages(firth: Likelihood, best: Maximum) -> Likelihood:
    rows = firth.rows
    blocks = rows.blocks.map(_augmented, rows.link, rows.columns, best.beta, best.cov_unscaled)
    return Likelihood(ModelRows(blocks, rows.link), firth.individuals)


def _augmented(
    block: DesignBlock, link: Link, columns: tuple[int, ...] | None, beta: Floats, cov_unscaled: Floats
) -> DesignBlock:
    """The block, with only the model's own columns."""
    observations, x = block.observations, block.x if columns is None else block.x[list(columns)]
    sparse = block.sparse if columns is None else SparseDesign.of(x)
    variances = sparse.variances(cov_unscaled) if sparse else np.einsum("ij,ij->j", cov_unscaled @ x, x)
    leverages = observations.trials * link.curve(block.eta(beta, x))[1] * variances
    events, trials = observations.events + leverages / 2, observations.trials + leverages
    return DesignBlock(
        Observations({}, events, trials, observations.lines, offset=observations.offset), x, sparse=sparse
    )
