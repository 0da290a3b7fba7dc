"""A small RTSP camera on the loopback: Motion JPEG (RFC 2435), interleaved on TCP, behind a password."""

import base64
import socket
import struct
import threading
import time
from contextlib import suppress
from itertools import count, takewhile

import cv2

from tests.cameras.kit import marked

SIZE, FPS = 64, 50
_SDP = f"v=0\r\ns=parts\r\nt=0 0\r\nm=video 0 RTP/AVP 26\r\na=framerate:{FPS}\r\na=control:track\r\n"


def _packet(number):
    jpeg = cv2.imencode(".jpg", marked(number, SIZE))[1].tobytes()
    tables = b"".join(piece[3:67] for piece in jpeg.split(b"\xff\xdb")[1:3])
    scan = jpeg[jpeg.index(b"\xff\xda") + 14 : -2]
    rtp = struct.pack(">BBHII", 0x80, 0x80 | 26, number & 0xFFFF, number * 90_000 // FPS, 1)
    rtp += struct.pack(">IBBBBHH", 0, 1, 255, SIZE // 8, SIZE // 8, 0, len(tables)) + tables + scan
    return struct.pack(">cBH", b"$", 0, len(rtp)) + rtp


class RtspCamera:
    def __init__(self, login):
        self._key = base64.b64encode(login.encode()).decode()
        self._server = socket.create_server(("127.0.0.1", 0))
        self.port = self._server.getsockname()[1]
        self.plugged, self.sent_s = True, {}
        self._numbers = count(1)

    def _serve(self):
        while True:
            try:
                client, _ = self._server.accept()
            except OSError:
                return
            with suppress(OSError), client, client.makefile("r") as lines:
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                if self._agree(client, lines):
                    self._play(client)

    def _agree(self, client, lines):
        while self.plugged and (request := lines.readline()):
            headers = dict(line.strip().split(": ", 1) for line in takewhile(str.strip, lines))
            method, status, extra, body = request.split()[0], "200 OK", "Session: 1\r\n", ""
            if headers.get("Authorization") != f"Basic {self._key}":
                status, extra = "401 Unauthorized", 'WWW-Authenticate: Basic realm="camera"\r\n'
            elif method == "DESCRIBE":
                extra, body = f"Content-Type: application/sdp\r\nContent-Length: {len(_SDP)}\r\n", _SDP
            elif method == "SETUP" and "TCP" not in headers["Transport"]:
                status = "461 Unsupported Transport"
            elif method == "SETUP":
                extra += "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n"
            client.sendall(f"RTSP/1.0 {status}\r\nCSeq: {headers['CSeq']}\r\n{extra}\r\n{body}".encode())
            if (method, status) == ("PLAY", "200 OK"):
                return True
        return False

    def _play(self, client):
        due_s = time.time()
        while self.plugged:
            self.sent_s[number := next(self._numbers)] = due_s
            client.sendall(_packet(number))
            due_s += 1 / FPS
            time.sleep(max(0, due_s - time.time()))

    def __enter__(self):
        threading.Thread(target=self._serve, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.plugged = False
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()
