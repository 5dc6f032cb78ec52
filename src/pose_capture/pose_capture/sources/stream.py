"""A phone or network camera, over HTTP or RTSP."""

import urllib.request
from collections.abc import Generator, Iterator
from http.client import HTTPException, HTTPResponse, InvalidURL
from urllib.error import HTTPError

import av

from pose_capture.sources.live import STALL, StampedPicture
from pose_capture.sources.media.decoding import ANY_TAGS, Decoder
from pose_capture.sources.mjpeg import read_parts
from pose_capture.sources.sender_clock import SenderClock
from pose_capture.sources.urls import Address
from pose_core import clock
from pose_core.errors import PoseError
from pose_core.frame import JpegPicture, Picture

_SCHEMES = ("http", "https", "rtsp", "rtsps")
_FFMPEG_OPTIONS = {
    "rtsp_transport": "tcp",  # over Wi-Fi, UDP loses packets and with them whole seconds of video
    "allowed_media_types": "video",
    "analyzeduration": "500000",  # microseconds
    "fpsprobesize": "0",
    "http_proxy": "",
}
_LOGIN = "it refuses the user or password. Give them as USER:PASSWORD@ before the host"
_PATH = "it has no stream at that path. The camera's app or manual gives it; /video is common"


class Stream:
    def __init__(self, url: str) -> None:
        address = Address.parse(url)
        if address is None:
            raise PoseError(
                "A stream's address is malformed. Write it as rtsp://USER:PASSWORD@HOST:PORT/PATH; "
                "in a password or path write @ as %40, / as %2F, ? as %3F and # as %23."
            )
        if address.scheme not in _SCHEMES:
            raise PoseError(
                f"Cannot read {address}; a stream's address starts with one of: {', '.join(_SCHEMES)}."
            )
        self._address = address

    def pictures(self) -> Generator[StampedPicture, None, None]:
        """Images until the connection fails."""
        sender = SenderClock()
        pictures = self._http() if self._address.scheme.startswith("http") else self._ffmpeg()
        try:
            for sent, picture in pictures:
                yield sender.stamp(clock.now(), sent), picture
            cause = "it ended the stream. Check that the camera or its app is still running"
        except (OSError, HTTPException, ValueError, av.FFmpegError) as error:
            cause = _cause(error)
        # Raised out here, so as not to chain the library's error, which quotes the whole address.
        raise PoseError(f"Cannot read {self._address}: {cause}.")

    def _http(self) -> Iterator[tuple[float | None, Picture]]:
        with self._request() as response:
            kind = response.headers.get_content_type()
            if kind.startswith("multipart/"):
                for sent, data in read_parts(response):
                    yield sent, JpegPicture(data)
                return
        if kind == "text/html" or kind.startswith("image/"):
            what = "web page" if kind == "text/html" else "still picture"
            raise PoseError(
                f"{self._address} is a {what}, not a stream. "
                "The camera's app or manual gives the stream's path; /video is common."
            )
        yield from self._ffmpeg()

    def _request(self) -> HTTPResponse:
        """Goes straight to the camera: a proxy set for the web should see neither password nor images."""
        address = self._address
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        if address.user or address.password:
            logins = urllib.request.HTTPPasswordMgrWithDefaultRealm()
            logins.add_password(None, address.host + address.port, address.user, address.password)
            opener.add_handler(urllib.request.HTTPBasicAuthHandler(logins))
            opener.add_handler(urllib.request.HTTPDigestAuthHandler(logins))
        return opener.open(address.url(login=False), timeout=STALL)

    def _ffmpeg(self) -> Iterator[tuple[float | None, Picture]]:
        url = self._address.url(login=True)
        with av.open(url, options=_FFMPEG_OPTIONS, timeout=STALL, **ANY_TAGS) as container:
            if container.duration:
                raise PoseError(
                    f"{self._address} is a recording, not a live stream. Download it and give the file."
                )
            yield from Decoder(container, str(self._address)).pictures()


def _cause(error: Exception) -> str:
    """In our own words or the system's, never the library's."""
    status = error.code if isinstance(error, HTTPError) else None
    if status in (401, 403) or isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return _LOGIN
    if status == 404 or isinstance(error, av.HTTPNotFoundError | InvalidURL):
        return _PATH
    if status:
        return (
            f"it answers with HTTP status {status}. Check the address, and that no other program is watching"
        )
    if type(error) is HTTPException:  # raised by `read_parts`
        return f"{error}. Check the camera's settings"
    reason = getattr(error, "reason", error)
    if isinstance(reason, TimeoutError | av.ExitError):
        said = f"nothing came for {STALL} s"
    else:
        said = getattr(reason, "strerror", None) or "the answer is not a video stream"
    return (
        f"{said}. Check the address, that the camera or its app is running, and that both are on one network"
    )
