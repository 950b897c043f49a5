"""Choose the command, and turn its errors into exit codes."""

import os
import signal
import sys
from collections.abc import Sequence

from pca_core.cli import arguments
from pca_core.cli.terminal import print_to_stderr
from pca_core.errors import DataError
lazy from pca_core.cli import commands, dashboard

EXIT_BAD_INPUT, EXIT_INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    try:
        _run_command(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except DataError as error:
        print_to_stderr(f"pca-lens: {error}")
        return EXIT_BAD_INPUT
    except MemoryError:
        print_to_stderr("pca-lens: There is not enough free memory. Try --stream.")
        return EXIT_BAD_INPUT
    except KeyboardInterrupt:
        print_to_stderr("pca-lens: Interrupted. No unfinished file was left behind.")
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, closed the pipe. Python would raise again when it flushes stdout at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _run_command(argv: list[str]) -> None:
    """Flags are parsed first, so that a usage error or --help does not wait for the lazy imports."""
    if argv[:1] not in (["fit"], ["apply"]):
        namespace = arguments.build_dashboard_parser().parse_args(argv)
        return dashboard.launch_dashboard(namespace)
    parser = arguments.build_fit_parser() if argv[0] == "fit" else arguments.build_apply_parser()
    namespace = parser.parse_args(argv[1:])
    # So that `kill`, like Ctrl-C, removes unfinished files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return commands.run_fit(namespace) if argv[0] == "fit" else commands.run_apply(namespace)
