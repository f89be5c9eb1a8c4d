"""`python -m nsica.cli` is the `nsica` command."""

import sys

from nsica.cli import main

if __name__ == "__main__":
    sys.exit(main())
