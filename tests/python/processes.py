"""The one way in which tests start a process. The kernel bounds its time and its output, so the
bounds hold even if the test, or pytest itself, is stopped first.
"""

import resource
import signal
import subprocess
import tempfile

SECONDS = 300
FILE_BYTES = 1 << 30


def start(command, limits=(), seconds=SECONDS, **options):
    """`limits` maps more kinds of `resource` to their amounts."""

    def prepare():
        # A shell starts a background job with SIGINT ignored, and children inherit that.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGALRM):
            signal.signal(number, signal.SIG_DFL)
        signal.alarm(seconds)  # It outlasts exec.
        for kind, amount in {resource.RLIMIT_FSIZE: FILE_BYTES, **dict(limits)}.items():
            resource.setrlimit(kind, (amount, amount))

    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen(list(map(str, command)), preexec_fn=prepare, **options)


def run(command, input=b"", status=0, **options):
    """Requires the exit status, and gives the output as text."""
    with tempfile.TemporaryFile() as out:  # Unlike a pipe, a file has a limit.
        process = start(command, stdin=subprocess.PIPE, **{"stdout": out, **options})
        _, err = process.communicate(input.encode() if isinstance(input, str) else input)
        assert process.returncode == status, err
        out.seek(0)
        return subprocess.CompletedProcess(command, status, out.read().decode(), err.decode())
