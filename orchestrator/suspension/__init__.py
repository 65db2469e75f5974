"""The kinematics and compliance rig, and the two-track tables that are measured on it."""
