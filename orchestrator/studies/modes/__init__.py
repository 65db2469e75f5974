"""Mode selection: what sets of modes cost and lose against a run with all of them."""
