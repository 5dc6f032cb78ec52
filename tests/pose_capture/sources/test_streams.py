import itertools
import logging
import time
import traceback
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pose_capture.sources import SourceSettings, open_source, redact, source_names, stream
from pose_capture.sources.sender_clock import SenderClock
from pose_core.errors import PoseError
from tests.support import streams
from tests.support.clips import number_of, numbered
from tests.support.streams import RATE, Phone, jpeg

both = pytest.mark.parametrize("scheme", ["http", "rtsp"])


def connect(url):
    return closing(open_source(url, SourceSettings()))


@both
def test_stamps_follow_the_senders_clock_through_varying_delay(scheme):
    with Phone(scheme, delay=(0.1, 0.3)) as phone, connect(phone.url) as source:
        frames = list(itertools.takewhile(lambda frame: frame.stamp < phone.start + 3.5, source.frames()))
    stamps = np.array([frame.stamp for frame in frames])
    delays = stamps - [phone.start + number_of(frame.picture) / RATE for frame in frames]
    assert (np.diff(stamps) > 0).all()
    assert delays.min() > 0.09
    assert np.median(np.abs(np.diff(delays))) < 0.001  # arrival times give about 0.05


@pytest.mark.parametrize("lengths", [True, False])
def test_jpegs_are_passed_on_as_they_were_sent(lengths):
    with Phone("http", clock=False, lengths=lengths) as phone, connect(phone.url) as source:
        for frame in itertools.islice(source.frames(), 5):
            assert frame.picture.data == jpeg(numbered(number_of(frame.picture)))


@both
def test_a_step_of_the_system_clock_does_not_show_in_the_stamps(scheme, monkeypatch):
    real_time = time.time
    monkeypatch.setattr(streams, "time", SimpleNamespace(time=real_time, sleep=time.sleep))
    with Phone(scheme) as phone, connect(phone.url) as source:
        frames = source.frames()
        next(frames)
        monkeypatch.setattr(time, "time", lambda: real_time() - 10)
        later = list(itertools.islice(frames, 20))
    periods = np.diff([frame.stamp for frame in later]) / np.diff([number_of(f.picture) for f in later])
    assert np.median(periods) == pytest.approx(1 / RATE, rel=0.1)


def test_a_slow_reader_gets_the_newest_picture():
    with Phone("http") as phone, connect(phone.url) as source:
        frames = source.frames()
        first = number_of(next(frames).picture)
        time.sleep(0.5)
        assert number_of(next(frames).picture) > first + 1


@both
@pytest.mark.parametrize("fault", ["gone", "stalled"])
def test_it_reconnects_and_logs_no_password(scheme, fault, monkeypatch, caplog, capfd):
    monkeypatch.setattr(stream, "STALL", 1)
    caplog.set_level(logging.DEBUG)
    with (
        Phone(scheme, b"me:s3c@r#t") as phone,
        connect(f"{scheme}://me:s3c%40r#t@{phone.host}/video") as source,
    ):
        phone.state = fault
        deadline = time.time() + 10
        while "reconnecting" not in caplog.text and time.time() < deadline:
            time.sleep(0.05)
        assert "reconnecting" in caplog.text
        phone.state, mended = "running", int((time.time() - phone.start) * RATE)
        assert any(number_of(frame.picture) > mended for frame in source.frames())
    assert "is back" in caplog.text
    assert "s3c" not in caplog.text + source.name + "".join(capfd.readouterr())


@both
@pytest.mark.parametrize(
    ("password", "path", "cause"), [("s3cr", "/video", "user or password"), ("s3cret", "/x?p=s3cret", "path")]
)
def test_a_refusal_names_its_cause_and_no_password(scheme, password, path, cause):
    with Phone(scheme, b"me:s3cret") as phone, pytest.raises(PoseError, match=cause) as caught:
        connect(f"{scheme}://me:{password}@{phone.host}{path}")
    assert "s3cr" not in "".join(traceback.format_exception(caught.value))


@both
def test_a_digest_login(scheme):
    with Phone(scheme, b"me:s3cret", digest=True) as phone:
        with connect(f"{scheme}://me:s3cret@{phone.host}/video") as source:
            assert next(source.frames()).picture.size == (160, 96)
        for url in (phone.url, f"{scheme}://me:wrong@{phone.host}/video"):
            with pytest.raises(PoseError, match="user or password"):
                connect(url)


@both
def test_a_phone_that_is_switched_off_is_explained(scheme):
    with Phone(scheme) as phone:
        phone.socket.shutdown(2)
        with pytest.raises(PoseError, match=r"refused.*is running"):
            connect(phone.url)


def test_the_apps_web_page_is_told_from_its_stream():
    with Phone("http") as phone, pytest.raises(PoseError, match=r"web page.*/video"):
        connect(f"http://{phone.host}/")


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://me:p@ss@cam.invalid:554/live/1", "rtsp://cam.invalid:554/live/1"),
        ("rtsp://me:p/a?s#s@cam.invalid/live", "rtsp://cam.invalid/live"),
        ("http://cam.invalid/video.cgi?user=me&pwd=pass", "http://cam.invalid/video.cgi"),
        ("rtsp://cam.invalid/user=me&password=pass&channel=1.sdp", "rtsp://cam.invalid"),
        ("http://[::1]:8080/video", "http://[::1]:8080/video"),
        ("rtsp://me:123/pass@cam.invalid/live", "a malformed address"),
        ("rtsp:/me:pass@cam.invalid/live", "a malformed address"),
        ("me:pass@cam.invalid/live", "a malformed address"),
        ("walk@home.mp4", "walk@home.mp4"),
    ],
)
def test_redaction(url, shown):
    assert redact(url) == shown


@given(
    st.text("Q7@:/?#%& ", max_size=8), st.sampled_from(["rtsp://me:{}@cam/live", "http://cam/video?pwd={}"])
)
def test_no_password_shows_in_an_address_or_a_name(password, form):
    url = form.format(password)
    assert not {"Q", "7"} & set(redact(url) + source_names([url])[0])


def stamped(sent, arrivals, clock=True):
    stamper = SenderClock()
    return np.array([stamper.stamp(a, s if clock else None) for a, s in zip(arrivals, sent, strict=True)])


@pytest.mark.parametrize(("clock", "tolerance"), [(True, 0.012), (False, 0.025)])
def test_varying_delay_is_taken_out_of_the_stamps(clock, tolerance):
    taken = 100 + np.arange(900) / RATE
    arrivals = np.maximum.accumulate(taken + np.random.default_rng(0).uniform(0.1, 0.3, len(taken)))
    stamps = stamped(taken * 0.9999, arrivals, clock)
    assert (arrivals - taken).std() > 0.03
    assert (stamps - taken)[150:].std() < tolerance
    assert (np.diff(stamps) > 0).all()


def test_an_even_link_without_a_clock_keeps_its_arrival_times_when_pictures_are_dropped():
    arrivals = np.delete(100 + np.arange(200) / RATE, [50, 51, 52, 120])
    assert stamped(arrivals, arrivals, clock=False) == pytest.approx(arrivals)


@pytest.mark.parametrize(
    "broken", [lambda t: t % 2, lambda t: 0 * t, lambda t: t * 1000, lambda t: t + 99 * (t > 102)]
)
def test_a_senders_clock_that_resets_stands_races_or_jumps_does_no_harm(broken):
    arrivals = 100 + np.arange(200) / RATE
    assert stamped(broken(arrivals), arrivals) == pytest.approx(arrivals)
