"""Studies: many runs of scenarios, on this machine or a cluster, and what their metrics say."""
