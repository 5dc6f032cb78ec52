import threading

from pose_core.live.newest import Newest


def test_it_keeps_the_newest_of_each_key_and_serves_keys_in_turn():
    slot = Newest()
    for item in ("a1", "b1", "a2"):
        slot.put(item, item[0])
    assert slot.take() == "a2"
    slot.put("a3", "a")
    assert slot.take_all() == ["b1", "a3"]
    assert slot.dropped == 1
    assert slot.take(timeout=0) is None


def test_a_reader_on_another_thread_gets_the_last_item_and_ends_on_close():
    slot, taken = Newest(), []
    reader = threading.Thread(target=lambda: taken.extend(slot))
    reader.start()
    for item in range(1000):
        slot.put(item)
    slot.close()
    reader.join()
    assert taken == sorted(set(taken))
    assert taken[-1] == 999
    assert len(taken) + slot.dropped == 1000
