"""Imitations of a host that is not Debian, of Debian's mirror and snapshot, and of its image."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from builder.fetch.settings import apt

SNAPSHOT = "/archive/debian/20260101T000000Z"
SOURCES = """\
Types: deb
# {url}{snapshot}
URIs: {url}/debian
Suites: bookworm
Components: main
Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg
"""
_HIDE = """
for path in $1; do
    [ ! -d $path ] || mount -t tmpfs none $path
    [ ! -f $path ] || mount --bind /dev/null $path
done
shift
exec "$@"
"""


def _hiding(*paths):
    return ["unshare", "--mount", "sh", "-ec", _HIDE, "sh", " ".join(paths)]


_ADDRESSES = ("/etc/apt", *(str(path) for path, _ in apt.TOOL_DEFAULTS))
_DEBIAN = (*_ADDRESSES, "/usr/share/keyrings")
LIKE_UBUNTU = _hiding(*_DEBIAN)
"""The prefix of a command that finds apt, but neither Debian's keys nor its address."""
LIKE_UBUNTU_WITH_KEYS = _hiding(*_ADDRESSES)
LIKE_FEDORA = _hiding(*_DEBIAN, "/usr/bin/apt-*")


class Archive(ThreadingHTTPServer):
    """Redirects to this machine's Debian mirror. Only its snapshot has what is `dropped`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.real = apt.known_mirrors()[0].url.rstrip("/")
        self.dropped, self.lost, self.asked = [], [], []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        archive, is_old = self.server, self.path.startswith(SNAPSHOT)
        archive.asked.append(self.path)
        gone = archive.lost if is_old else archive.lost + archive.dropped
        self.send_response(404 if any(part in self.path for part in gone) else 302)
        inside = self.path.removeprefix(SNAPSHOT if is_old else "/debian")
        self.send_header("Location", archive.real + inside)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass
