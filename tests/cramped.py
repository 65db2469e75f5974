"""`python -m cramped BYTES ARGUMENTS...` is the command, with files that cannot grow past that size."""

import os
import resource
import sys

from orchestrator.cli.main import main

if __name__ == "__main__":
    sys.dont_write_bytecode, os.environ["PYTHONDONTWRITEBYTECODE"] = True, "1"
    resource.setrlimit(resource.RLIMIT_FSIZE, (size := int(sys.argv.pop(1)), size))
    main()
