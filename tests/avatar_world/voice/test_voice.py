"""Speech and faces between hosts, with 50 ms of delay and 5% loss."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avatar_world.voice.activity import VoiceActivity
from avatar_world.voice.jitter_buffer import MAX_FRAMES, JitterBuffer
from avatar_world.voice.mixer import FAINTEST, Mixer, gains
from avatar_world.voice.opus import BLOCK, RATE, Decoder, Encoder
from avatar_world.voice.settings import Talk
from pose_core.face import Face
from tests.support.world.rooms import standing
from tests.support.world.voices import envelope, lags, longest_gap, meeting, speech

seeded = settings(max_examples=100, deadline=None, derandomize=True)
FACING_Y = np.array([[-0.1, 0.0], [0.1, 0.0]])


def test_speech_comes_soon_whole_and_in_step_with_the_mouth_within_the_bandwidth():
    net, (ada, *listeners) = meeting(["Ada", "Bo", "Cy", "Di"])
    for host in listeners:
        host.record()
    ada.record(sound := speech(4.5))
    ada.sent = 0
    net.run(4.6)
    assert 70_000 < ada.sent / 4.6 < 95_000 and not ada.sound().any()
    for host in listeners:
        heard = envelope(host.sound())
        assert lags(envelope(sound), heard).min() > 60 and lags(envelope(sound), heard).max() < 160
        assert longest_gap(envelope(sound), heard) <= 40
        assert np.abs(lags(heard, host.mouth("Ada"))).max() < 40
        assert host.mouth("Ada").max() > 0.4 and host.station.voices(False).speaking == ["Ada"]


def test_a_voice_comes_from_its_avatar_until_it_is_muted():
    net, (ada, bo, cy) = meeting(["Ada Lu", "Bo", "Cy"])
    ada.postures, bo.station.ears = [standing(0, x=-2)], FACING_Y

    def loudness():
        bo.record(), cy.record(), ada.record(speech(1))
        net.run(0.8)
        return [host.sound()[RATE // 2 :].std(0) for host in (bo, cy)]

    (left, right), everybody = loudness()
    assert left > 2.5 * right > 0
    bo.station.say("/mute nobody", 0), bo.station.say("/Mute  ada lu", 0)
    for_bo, for_cy = loudness()
    assert not for_bo.any() and for_cy == pytest.approx(everybody, rel=0.5)
    assert bo.station.voices(False).muted == ["Ada Lu"]
    bo.station.say("/unmute Ada Lu", 0)
    assert loudness()[0].all() and not cy.said("Bo")
    assert bo.chat[-3:] == ["* Whom? You can /mute Ada Lu, Cy", "* Ada Lu is muted", "* Ada Lu is unmuted"]


@pytest.mark.parametrize(("headphones", "comes_back"), [(False, False), (True, True)])
def test_hands_free_sends_no_echo_and_no_noise_but_answers(headphones, comes_back):
    net, (ada, bo) = meeting(["Ada", "Bo"], headphones=headphones)
    noise = np.random.default_rng(0).normal(0, 3e-4, 4 * RATE)
    ada.record(speech(1) + noise[:RATE], Talk.HANDS_FREE)
    bo.record(np.r_[np.zeros(2 * RATE), speech(2)] + noise, Talk.HANDS_FREE)
    bo.echo = 0.5
    net.run(2.6)
    assert ada.sound()[: 2 * RATE].any() == comes_back and ada.sound()[2 * RATE :].std() > 0.02


def test_a_seen_face_crosses_as_it_is_and_a_guessed_one_speaks():
    net, (ada, bo) = meeting(["Ada", "Bo"])
    ada.record(speech(2))
    for seen in (True, False):
        face = Face.of({"eyeBlinkLeft": 1, "mouthSmileRight": 0.3}, seen)
        ada.postures = [replace(standing(0), face=face)]
        net.run(0.3)
        bo.record()
        net.run(0.5)
        came = bo.station.guests(bo.clock(net.now))[0].pose.face
        assert (came.seen, came["eyeBlinkLeft"], came["eyeBlinkRight"]) == (seen, 1, 0)
        assert came["mouthSmileRight"] == pytest.approx(0.3, abs=0.003) and bo.mouth("Ada").any() != seen


@seeded
@given(st.floats(-100, 100), st.floats(-100, 100))
def test_everybody_is_heard_in_both_ears_and_louder_in_the_nearer(x, y):
    left, right = gains(FACING_Y, np.array([x, y]))
    assert FAINTEST - 1e-9 <= np.hypot(left, right) <= 1 + 1e-9 and min(left, right) > 0.05
    assert (left - right) * x <= 0


def test_frames_have_one_size_and_a_lost_one_is_concealed():
    encode, decode = Encoder(), Decoder()
    tone = 0.2 * np.sin(np.arange(10 * BLOCK) / RATE * 2 * np.pi * 200)
    frames = [encode(block) for block in tone.reshape(-1, BLOCK)]
    assert {len(frame) for frame in (*frames, encode(np.zeros(BLOCK)))} == {50}
    blocks = [decode(frame) for frame in (*frames, b"")]
    assert np.corrcoef(blocks[-2], blocks[-1])[0, 1] > 0.9 and blocks[-1].std() > 0.1


@seeded
@given(st.lists(st.tuples(st.integers(0, 2**32), st.binary(min_size=1, max_size=60)), max_size=6))
def test_any_frames_give_sound_within_full_scale_and_then_silence(packets):
    mixer = Mixer()
    for first, frame in packets:
        mixer.receive("Ada", first, [frame, frame])
        assert np.abs(mixer.mix(None, {})).max() <= 1
    for _ in range(2 * MAX_FRAMES):
        last = mixer.mix(None, {})
    assert not (last.any() or mixer.mouths)


@pytest.mark.parametrize("pace", [0.98, 1.0, 1.02])
def test_the_jitter_buffer_follows_a_drifting_clock_and_catches_up_after_a_stall(pace):
    buffer, sent, played = JitterBuffer(0), 0, []
    for tick in range(1000):
        while sent < pace * (tick + 1) and not 500 <= tick < 504:
            buffer.put(sent, [str(sent).encode()])
            sent += 1
        if frame := buffer.take():
            played.append((int(frame), sent - 1 - int(frame)))
    numbers, waiting = np.transpose(played)
    assert (np.diff(numbers) > 0).all() and len(numbers) > 970 and waiting[-400:].max() <= 2


@pytest.mark.parametrize("gain", [0.1, 2])
def test_the_mouth_opens_as_far_at_any_gain_and_not_for_steady_noise(gain):
    activity, noise = VoiceActivity(), np.random.default_rng(0).normal(0, 0.002, 5 * RATE)
    sound = gain * (np.r_[np.zeros(3 * RATE), speech(2)] + noise)
    mouths, active = np.transpose([(activity(b), activity.is_speech) for b in sound.reshape(-1, BLOCK)])
    assert not (mouths[120:150].any() or active[120:150].any()) and active[155:].all()
    assert 0.45 < mouths[150:].max() <= 1 and mouths[170:].min() == 0
