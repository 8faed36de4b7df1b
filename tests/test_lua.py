"""The unchanged script under plain Lua 5.1 and 5.4, over real sockets."""

import os
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest

from padmimic.bridge import wire
from padmimic.bridge.fceux import SCRIPT
from padmimic.bridge.link import Link
from padmimic.interfaces import RIGHT, START, A

GREETING = b"\xff" + bytes(8) + b"\x7f\x03\x00NULL" + bytes(48)


@pytest.fixture(params=["lua5.1", "lua5.4"])
def run_script(request, program):
    scripts = []

    def run(port):
        variables = {"PADMIMIC_PORT": str(port), "PADMIMIC_TOKEN": "t", "PADMIMIC_HEADLESS": "1"}
        command = [program(request.param), Path(__file__).with_name("stand_in.lua")]
        scripts.append(subprocess.Popen(command, cwd=SCRIPT.parent, env=os.environ | variables))
        return scripts[-1]

    yield run
    for script in scripts:
        script.kill()
        script.wait()


def test_it_greets_and_sends_every_row(run_script, until):
    with Link(0) as link:
        script = run_script(link.port)
        assert until(link.receive) == wire.Hello("fceux", "0" * 32, False, "t")
        link.send(wire.record(patient=True))
        rows = [until(link.receive) for _ in range(300)]
    assert [(row.counter, row.ram[0, 0], row.fresh) for row in rows] == [(n, n % 256, n == 0) for n in range(300)]
    assert rows[-1].buttons == (0, START)
    assert script.wait(60) == 0


def test_it_follows_short_and_long_plans(run_script, until):
    with Link(0) as link:
        run_script(link.port)
        until(link.receive)
        link.send(wire.drive(patient=True, pads=1))
        frame = until(link.receive).counter
        for length, last in ((1, A), (63, RIGHT), (64, A | RIGHT), (5000, A)):  # over 63 takes ZMTP's long form
            link.send(wire.write({2047: length % 256}))
            link.send(wire.plan(np.array([[0, 0]] * (length - 1) + [[last, 0]])))
            state, frame = until(link.receive), frame + length
            assert (state.counter, state.ram[0, 1], state.ram[0, 2047]) == (frame, last, length % 256)


@pytest.mark.parametrize("order", [b"", b"error(9)", b"p123", b"w1", b"d\1\1\0"])
def test_it_hangs_up_on_a_junk_order(order, run_script, until):
    with Link(0) as link:
        script = run_script(link.port)
        until(link.receive)
        link.send(order)
        assert script.wait(20) == 0


@pytest.mark.parametrize("reply", [b"HTTP/1.1 400 Bad Request".ljust(64), GREETING + b"\2" + b"\xff" * 8])
def test_it_hangs_up_on_a_server_that_sends_junk_or_too_much(reply, run_script):
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = run_script(server.getsockname()[1])
        with server.accept()[0] as client:
            client.sendall(reply)
            assert script.wait(20) == 0
