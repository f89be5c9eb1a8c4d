import sys

from nsica_gui.app import main

if __name__ == "__main__":
    sys.exit(main())
