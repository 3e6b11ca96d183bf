"""How a long-running command is stopped."""

import signal


def stop_on_signals() -> None:
    """Makes SIGINT, SIGTERM and SIGHUP act as Ctrl-C, to which a shell's background jobs start deaf."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)
