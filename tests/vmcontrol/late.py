"""A program in a terminal that answers each line late, having waited in one of the ways that programs do."""

import time

from tests.support import wait_until
from vmcontrol.actions import Action
from vmcontrol.input.perform import perform
from vmcontrol.windows import active_class

PROGRAM = """
import ctypes, os, select, signal, struct, subprocess, sys, threading, time
libc = ctypes.CDLL(None)
def after(seconds):
    return struct.pack("4q", 0, 0, 0, int(seconds * 1e9))
def timerfd(seconds):
    timer = libc.timerfd_create(1, 0)
    libc.timerfd_settime(timer, 0, after(seconds), None)
    os.read(timer, 8)
    os.close(timer)
def posix_timer(seconds):
    timer = ctypes.c_void_p()
    libc.timer_create(1, None, ctypes.byref(timer))
    libc.timer_settime(timer, 0, after(seconds), None)
    heard, told = os.pipe()
    os.set_blocking(told, False)
    signal.set_wakeup_fd(told)
    os.read(heard, 1)
    libc.timer_delete(timer)
def alarm(seconds):
    signal.setitimer(signal.ITIMER_REAL, seconds)
    signal.pause()
def work(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass
def animation(seconds):
    for frame in range(6):
        paint(43 + frame % 4)
        time.sleep(seconds / 2)
def paint(colour):
    print(f"\\033[?25l\\033[{colour}m\\033[2J\\033[H", end="", flush=True)
signal.signal(signal.SIGALRM, lambda *_: None)
ways = dict(
    sleep=time.sleep,
    select=lambda seconds: select.select([], [], [], seconds),
    poll=lambda seconds: select.poll().poll(seconds * 1000),
    epoll=lambda seconds: select.epoll().poll(seconds),
    lock=lambda seconds: threading.Event().wait(seconds),
    child=lambda seconds: subprocess.run(["sleep", str(seconds)]),
    timerfd=timerfd, posix_timer=posix_timer, alarm=alarm, work=work, animation=animation,
)
paint(40)
open("/tmp/waiting", "w")
for number, line in enumerate(sys.stdin):
    way, seconds = line.split()
    ways[way](float(seconds))
    paint(41 + number % 2)
"""
WAYS = (
    *("sleep", "select", "poll", "epoll", "lock", "child"),
    *("timerfd", "posix_timer", "alarm", "work", "animation"),
)


def start_late_program(sandbox):
    sandbox.write_file("/tmp/late.py", PROGRAM.encode())
    sandbox.run(["gnome-terminal", "--", "python3", "/tmp/late.py"])
    wait_until(lambda: sandbox.read_file("/tmp/waiting") is not None and "terminal" in active_class(sandbox))
    sandbox.settle()


def set_off(sandbox, way, seconds):
    """Returns when the action began."""
    perform(sandbox, Action(kind="type", text=f"{way} {seconds}"))
    sandbox.settle(quiet=0.05)
    began = time.monotonic()
    perform(sandbox, Action(kind="hotkey", keys=("enter",)))
    return began
