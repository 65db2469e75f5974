"""Build the component FMUs into dist/."""

from orchestrator.cli.build import main

if __name__ == "__main__":
    main()
