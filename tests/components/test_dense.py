"""The dense matrices of flexible bodies, against numpy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fmu_components.multibody.blocks import Vec6
from fmu_components.multibody.dense import (
    add_weighted_rows,
    columns_of,
    in_fours,
    invert,
    weighted_columns,
    weighted_products,
)


@settings(max_examples=20)
@given(st.integers(0, 13), st.integers(0, 99))
def test_products_hold_for_any_number_of_modes(modes, seed):
    random = np.random.default_rng(seed)
    (left, right), weights, load = random.normal(size=(2, 6, modes)), random.normal(size=modes), random.normal(size=6)
    stored, filled = in_fours(left.T.tolist()), weights.tolist() + [0.0] * (-modes % 4)
    assert np.array_equal(np.reshape(columns_of(stored, modes), (modes, 6)), left.T)
    assert weighted_columns(stored, filled) == pytest.approx(left @ weights)
    products = weighted_products(stored, filled, in_fours(right.T.tolist()))
    assert np.array(products) == pytest.approx(left * weights @ right.T)
    add_weighted_rows(stored, Vec6(*load.tolist()), filled)
    assert filled[:modes] == pytest.approx(weights + load @ left)
    assert not any(filled[modes:])


@pytest.mark.parametrize("nodes", [1, 3])
def test_the_inverse_is_exact_though_rows_differ_by_decades(nodes):
    random = np.random.default_rng(nodes)
    root, scales = random.normal(size=(6 * nodes, 12 * nodes)), 10.0 ** random.uniform(-7, 0, 6 * nodes)
    matrix, scaling = root @ root.T, np.outer(scales, scales)
    strips = [[Vec6(*row) for row in strip.tolist()] for strip in np.hsplit(matrix * scaling, nodes)]
    invert(strips)
    assert np.hstack(strips) * scaling == pytest.approx(np.linalg.inv(matrix), abs=1e-13)
