"""Python's end of the socket, against ZeroMQ's own DEALER and against plain TCP."""

import contextlib
import json
import socket

import psutil
import pytest
import zmq
from hypothesis import given
from hypothesis import strategies as st

from padmimic.bridge import wire
from padmimic.bridge.link import Link
from padmimic.errors import PadmimicError
from padmimic.interfaces import BUTTON_NAMES

HELLO = {"protocol": 1, "emulator": "fceux", "rom_md5": "0" * 32, "buttons": BUTTON_NAMES, "pads": 2, "movie": False}
ROW = b"R" + bytes(2057)
JSON = st.recursive(st.none() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=3)


def hello(**changes):
    return b"H" + json.dumps({**HELLO, "token": "", **changes}).encode()


@pytest.fixture
def link():
    with Link(0) as link:
        yield link


@pytest.fixture
def dealer():
    context, dealers = zmq.Context(), []

    def connect(link, first_message):
        dealers.append(client := context.socket(zmq.DEALER))
        client.reconnect_ivl = -1
        client.connect(f"tcp://127.0.0.1:{link.port}")
        client.send(first_message)
        return client

    yield connect
    context.destroy(linger=0)


@given(
    st.booleans(), st.integers(0, 2**32 - 1), st.tuples(*[st.integers(0, 65535)] * 2), st.binary(min_size=8, max_size=8)
)
def test_a_row_decodes_to_its_fields(fresh, counter, pads, ram):
    row = wire.decode(b"R" + bytes([fresh]) + counter.to_bytes(4) + b"".join(p.to_bytes(2) for p in pads) + ram * 256)
    assert (row.fresh, row.counter, row.buttons, row.ram.tobytes()) == (fresh, counter, pads, ram * 256)


@given(st.sampled_from([b"", b"H", b"R", b"S"]), st.binary())
def test_junk_is_called_junk(kind, junk):
    with pytest.raises(wire.JunkError):
        wire.decode(kind + junk)


@given(st.sampled_from(list(HELLO)), JSON)
def test_a_greeting_with_an_odd_field_is_junk_or_sound(key, value):
    with contextlib.suppress(wire.JunkError):
        greeting = wire.decode(hello(**{key: value}))
        assert (len(greeting.rom_md5), greeting.emulator.isalpha()) == (32, True)


def test_it_listens_on_loopback_only(link):
    assert {c.laddr.ip for c in psutil.Process().net_connections() if c.laddr.port == link.port} == {"127.0.0.1"}


def test_a_port_in_use_is_named(link):
    with pytest.raises(PadmimicError, match=rf"port {link.port}.*--port"):
        Link(link.port)


def test_another_protocol_version_is_refused(link, dealer, until):
    script = dealer(link, hello(protocol=2))
    with pytest.raises(PadmimicError, match="protocol 2, where this padmimic speaks protocol 1"):
        until(link.receive)
    assert script.recv().startswith(b"x")


@pytest.mark.parametrize(
    ("first_message", "warning"),
    [
        (hello(), "second emulator"),
        (hello(protocol=2), "protocol 2"),
        (b"junk", "Ignored"),
        (bytes(wire.MAX_MESSAGE_BYTES + 1), "over 1 MB"),
        (None, "sent junk"),
    ],
    ids=["second", "version", "junk", "oversized", "not zmtp"],
)
def test_a_stranger_gets_one_warning_and_disturbs_nothing(first_message, warning, link, dealer, until, caplog):
    emulator = dealer(link, hello())
    until(link.receive)
    for _ in range(2):
        if first_message is None:
            with socket.create_connection(("127.0.0.1", link.port)) as client:
                client.sendall(b"GET / HTTP/1.1\r\n\r\n")
        else:
            dealer(link, first_message).send(ROW)
    assert until(lambda: link.receive() or caplog.messages) == caplog.messages
    assert [link.receive() for _ in range(4)] == [None] * 4
    emulator.send(ROW)
    assert isinstance(until(link.receive), wire.Frame)
    (said,) = caplog.messages
    assert warning in said


def test_a_new_connection_takes_a_closed_ones_place_only_with_the_same_rom(link, dealer, until, caplog):
    first = dealer(link, hello())
    until(link.receive)
    first.close()
    until(lambda: not link.receive() and not link.connected)
    dealer(link, hello(rom_md5="1" * 32))
    until(lambda: not link.receive() and "another ROM" in caplog.text)
    dealer(link, hello())
    assert isinstance(until(link.receive), wire.Hello)


def test_an_emulator_that_we_started_goes_before_one_that_was_there(dealer, until, caplog):
    with Link(0, "ours") as link:
        dealer(link, hello())
        until(lambda: not link.receive() and "second emulator" in caplog.text)
        dealer(link, hello(token="ours"))
        assert until(link.receive).token == "ours"
