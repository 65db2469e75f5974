"""What people read: HTML pages, and a run's summary in words."""
