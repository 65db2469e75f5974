# The braces' 6.5 kg stay as masses at their ends, so that only the stiffness differs from the sedan's.
format_version: 1
extends: sedan_frame
description: The sedan's frame without its rear underbody braces
without: [brace]
masses: {centre_floor: 43.24, heel: 37.62}
