import signal


def stop_on_signals() -> None:
    """Makes each of them a Ctrl-C. A shell starts its background jobs deaf to Ctrl-C itself."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)
