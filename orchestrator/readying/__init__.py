"""Getting a run to its first step, with as little as possible done twice."""
