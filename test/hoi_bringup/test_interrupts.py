import os
import signal
import subprocess
import sys

import pytest

PROGRAM = """
import hashlib, sys, time
from hoi_bringup.interrupts import exit_on_interrupt, uninterrupted
def step(name):
    print(name, flush=True)
    sys.stdin.readline()
with exit_on_interrupt():
"""


def interrupt_at_each_line(body, number=signal.SIGINT):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    lines = []
    with subprocess.Popen([sys.executable, "-c", PROGRAM + body], bufsize=0, **pipes) as process:
        for line in process.stdout:
            lines.append(line.decode().strip())
            if lines[-1] != "end":
                process.send_signal(number)
            if lines[-1] == "guarded":
                process.stdin.write(b"\n")
        assert process.stderr.read() == b""
    assert process.returncode == 128 + number
    return lines


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_second_signal_does_not_cut_the_clean_up(number):
    body = """
    try:
        step("working")
    finally:
        step("guarded")
        print("end")
    """
    assert interrupt_at_each_line(body, number) == ["working", "guarded", "end"]


def test_an_uninterrupted_block_finishes_first():
    body = """
    with uninterrupted():
        step("guarded")
        print("end")
    print("too far")
    """
    assert interrupt_at_each_line(body) == ["guarded", "end"]


def test_the_clean_up_may_print_after_its_terminal_has_closed(tmp_path):
    body = """
    try:
        print("working", flush=True)
        time.sleep(60)
    finally:
        print("closing", flush=True)
        open("closed", "w")
    """
    window, terminal = os.openpty()
    command = sys.executable, "-c", PROGRAM + body
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, cwd=tmp_path) as process:
        os.close(terminal)
        while not os.read(window, 100).endswith(b"\n"):
            pass
        os.close(window)
        process.send_signal(signal.SIGHUP)
    assert (tmp_path / "closed").exists()


def test_nohup_keeps_a_run_going():
    command = "nohup", sys.executable, "-c", PROGRAM + '    step("working")'
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGHUP)
        process.communicate(b"\n")
    assert process.returncode == 0


def test_native_code_that_does_not_return_is_left_behind():
    body = """
    print("stuck", flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)
    """
    assert interrupt_at_each_line(body) == ["stuck"]
