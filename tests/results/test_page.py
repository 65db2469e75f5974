"""What a page draws."""

import numpy as np

from orchestrator.reports.page import thinned


def test_thinning_a_long_plot_keeps_its_peaks():
    values = np.random.default_rng(0).standard_normal(1_000_003)
    kept = thinned(values)
    assert len(kept) <= 6000
    assert {values.argmin(), values.argmax()} <= set(kept)
