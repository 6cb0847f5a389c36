"""A design most of whose columns are nearly constant: the levels of a large category, or many rare flags.

Standardising fills in the zeros of such a column, but it still has one usual value. With b (k,) those usual values,
and 0 for the other columns, a row is x = z + b, where z is mostly zeros. The intercept's z₀ is 1, so x = z + b·z₀, and
every product is computed from z and then moved:

    xᵀβ = zᵀβ + (bᵀβ)·z₀        Σ r·x = Σ r·z + b·Σ r·z₀

A row then costs as much as its unusual entries, however many columns there are.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...core.parts import Floats, Integers

_FEWEST_COLUMNS = 40  # sparse ones
_MOST_UNUSUAL = 0.25  # the share of a sparse column's entries
_ROWS_TO_GUESS_FROM = 31
_FEWEST_AT_ONCE = 8  # for fewer vectors, scipy is quicker with one at a time


class _Pairs(NamedTuple):
    """The P pairs of sparse columns that are both unusual in some row. A column pairs with itself too."""

    left: Integers  # (P,), as columns of the design
    right: Integers
    products: Any  # compressed by row, (n, P): z_left · z_right


@dataclass(frozen=True)
class SparseDesign:
    """For n rows and k columns, of which d are dense (the intercept first) and s sparse."""

    usual: Floats  # b, (k,)
    dense_columns: Integers
    sparse_columns: Integers
    dense: Floats  # (d, n)
    sparse: Any  # compressed by row, (n, s)

    @classmethod
    def of(cls, x: Floats) -> SparseDesign | None:
        """None where the whole matrix `x`, (k, n), is the quicker form."""
        size, rows = x.shape
        if size <= _FEWEST_COLUMNS or not rows or (x[0] != 1).any():
            return None
        # The guess at a column's usual value decides only the speed: every entry that differs from it is kept.
        usual = np.sort(x[:, np.linspace(0, rows - 1, _ROWS_TO_GUESS_FROM).astype(int)])[:, _ROWS_TO_GUESS_FROM // 2]
        unusual = x != usual[:, None]
        is_sparse = np.count_nonzero(unusual, axis=1) <= _MOST_UNUSUAL * rows
        is_sparse[0] = False
        if is_sparse.sum() < max(_FEWEST_COLUMNS, size / 2):
            return None
        unusual = unusual[is_sparse]
        in_row = np.count_nonzero(unusual, axis=0)
        if in_row @ (in_row + 1) / 2 > x.size:  # the pairs would outgrow the matrix
            return None
        from scipy.sparse import csr_array

        dense_columns, sparse_columns = np.flatnonzero(~is_sparse), np.flatnonzero(is_sparse)
        at, row = np.divmod(np.flatnonzero(unusual), rows)
        entries = x[sparse_columns[at], row] - usual[sparse_columns[at]]
        sparse = csr_array((entries, (row, at)), shape=(rows, len(sparse_columns)))
        return cls(usual * is_sparse, dense_columns, sparse_columns, x[dense_columns], sparse)

    @property
    def quadratic_work(self) -> float:
        """What `information` costs, counted in multiplications of a dense product, which are far quicker."""
        in_row, dense = np.diff(self.sparse.indptr).astype(float), len(self.dense)
        return float(self.dense.size * dense + 40 * (in_row @ (in_row / 2 + dense) + self.dense.size))

    def times(self, betas: Floats) -> Floats:
        """Xβ for M models: (M, k) gives (M, n)."""
        of_dense = betas[:, self.dense_columns]
        of_dense[:, 0] += betas @ self.usual
        eta: Floats = of_dense @ self.dense
        eta += _each_times(self.sparse, betas[:, self.sparse_columns])
        return eta

    def totals(self, weights: Floats) -> Floats:
        """Σ r·x for M sets of weights r: (M, n) gives (M, k)."""
        totals = np.empty((len(weights), len(self.usual)))
        totals[:, self.dense_columns] = weights @ self.dense.T
        totals[:, self.sparse_columns] = _each_times(self._by_column, weights)
        return totals + totals[:, :1] * self.usual

    def information(self, weight: Floats, out: Floats) -> None:
        """Writes XᵀWX into `out`, (k, k). With J = ZᵀWZ and u = J₀ + J₀₀·b/2, it is J + buᵀ + ubᵀ."""
        with_dense, pairs = self.totals(self.dense * weight), self._pairs
        u = with_dense[0] - with_dense[0, 0] * self.usual / 2
        np.matmul(np.array([self.usual, u]).T, np.array([u, self.usual]), out=out)
        out[pairs.left, pairs.right] += self._pairs_by_column @ weight
        out[pairs.right, pairs.left] = out[pairs.left, pairs.right]
        out[self.dense_columns], out[:, self.dense_columns] = with_dense, with_dense.T

    def variances(self, cov_unscaled: Floats) -> Floats:
        """Each row's xᵀVx, (n,). It is zᵀUz, where U is V but for the intercept's row and column, V(e₀ + b)."""
        pairs, moved = self._pairs, cov_unscaled @ self.usual
        of_dense = cov_unscaled[self.dense_columns]  # the dense columns' rows of U, (d, k)
        of_dense[0] += moved
        of_dense[:, 0] += moved[self.dense_columns]
        of_dense[0, 0] += moved @ self.usual
        along = of_dense[:, self.dense_columns] @ self.dense
        along += _each_times(self.sparse, 2 * of_dense[:, self.sparse_columns])
        of_pairs = cov_unscaled[pairs.left, pairs.right] * np.where(pairs.left == pairs.right, 1, 2)
        return np.asarray(np.einsum("ij,ij->j", along, self.dense) + pairs.products @ of_pairs)

    @cached_property
    def _by_column(self) -> Any:
        return self.sparse.T

    @cached_property
    def _pairs_by_column(self) -> Any:
        return self._pairs.products.T

    @cached_property
    def _pairs(self) -> _Pairs:
        from scipy.sparse import csr_array

        starts, columns, entries = self.sparse.indptr, self.sparse_columns[self.sparse.indices], self.sparse.data
        rows, size = len(starts) - 1, len(self.usual)
        row = np.repeat(np.arange(rows), np.diff(starts))
        # Each entry pairs with itself and with those after it in its row.
        partners = starts[row + 1] - np.arange(len(entries))
        first = np.repeat(np.arange(len(entries)), partners)
        second = first + np.arange(len(first)) - np.repeat(partners.cumsum() - partners, partners)
        codes, pair = np.unique(columns[first] * size + columns[second], return_inverse=True)
        products = csr_array((entries[first] * entries[second], (row[first], pair)), shape=(rows, len(codes)))
        return _Pairs(codes // size, codes % size, products)


def _each_times(matrix: Any, vectors: Floats) -> Floats:
    """A sparse matrix, (a, b), times each of M vectors: (M, b) gives (M, a)."""
    if len(vectors) < _FEWEST_AT_ONCE:
        return np.array([matrix @ vector for vector in vectors])
    return np.asarray(matrix @ vectors.T).T
