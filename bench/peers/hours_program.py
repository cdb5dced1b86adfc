"""Times one of the reference programs for hours, without its imports, and prints its report.

Usage: hours_program.py MODULE ARGUMENT...
"""

import importlib
import io
import json
import sys
import time
from contextlib import redirect_stdout


def main() -> None:
    program = importlib.import_module(sys.argv.pop(1))
    with redirect_stdout(io.StringIO()) as report:
        start = time.perf_counter()
        program.main()
        seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, **json.loads(report.getvalue())}))


if __name__ == "__main__":
    main()
