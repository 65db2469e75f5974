"""The open-loop driver with speed holding."""
