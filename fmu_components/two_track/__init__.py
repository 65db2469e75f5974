"""The two-track chassis: a rigid body on wheels whose suspensions are tables."""
