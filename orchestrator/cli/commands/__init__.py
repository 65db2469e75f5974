"""Each command's arguments, options and help. Its body is imported when it runs, which keeps the start quick."""
