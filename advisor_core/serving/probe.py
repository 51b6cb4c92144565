"""A container's health check, for images that have no curl: `python -m advisor_core.serving.probe PORT`."""

import sys
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from advisor_core.serving import LOOPBACK

PATIENCE_SECONDS = 4


def main(port: int) -> None:
    """Exit with status 1 unless the server on this port is ready for work."""
    # Unlike urllib, this ignores a web proxy that the container may have been given.
    with closing(HTTPConnection(LOOPBACK, port, timeout=PATIENCE_SECONDS)) as connection:
        try:
            connection.request("GET", "/ready")
            reply = connection.getresponse()
            status, cause = reply.status, reply.read().decode(errors="replace")
        except (OSError, HTTPException) as error:
            sys.exit(f"Nothing answers on port {port} ({error}).")
    if status != 200:
        sys.exit(f"The server is not ready (status {status}): {cause}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
