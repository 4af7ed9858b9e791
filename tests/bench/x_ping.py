"""Asks a window whether it is alive, as a window manager does before it offers to kill one."""

import ctypes
import select
import time
from ctypes import byref, c_char_p, c_int, c_long, c_ulong, c_void_p

CLIENT_MESSAGE, SUBSTRUCTURE_NOTIFY_MASK = 33, 1 << 19
PATIENCE_SECONDS = 60


class ClientMessage(ctypes.Structure):
    _fields_ = [
        ("type", c_int),
        ("serial", c_ulong),
        ("send_event", c_int),
        ("display", c_void_p),
        ("window", c_ulong),
        ("message_type", c_ulong),
        ("format", c_int),
        ("data", c_long * 5),
        ("room_for_any_event", c_long * 12),
    ]


class Pinger:
    """For a window on $DISPLAY. GTK answers from its main loop, through the root window."""

    def __init__(self, window: int) -> None:
        x = self.x = ctypes.CDLL("libX11.so.6")
        x.XOpenDisplay.restype = c_void_p
        x.XInternAtom.restype = x.XDefaultRootWindow.restype = c_ulong
        self.display = c_void_p(x.XOpenDisplay(None))
        if not self.display:
            raise RuntimeError("cannot open the display")
        root = c_ulong(x.XDefaultRootWindow(self.display))
        x.XSelectInput(self.display, root, c_long(SUBSTRUCTURE_NOTIFY_MASK))
        protocols, ping = (
            x.XInternAtom(self.display, c_char_p(name), 0)
            for name in (b"WM_PROTOCOLS", b"_NET_WM_PING")
        )
        self.ping = ClientMessage(
            CLIENT_MESSAGE, 0, 0, None, window, protocols, 32, (ping, 0, window)
        )

    def close(self) -> None:
        self.x.XCloseDisplay(self.display)

    def answer_ms(self) -> float:
        x, event, began = self.x, ClientMessage(), time.monotonic()
        x.XSendEvent(self.display, c_ulong(self.ping.window), 0, c_long(0), byref(self.ping))
        while event.type != CLIENT_MESSAGE or event.data[0] != self.ping.data[0]:
            if x.XPending(self.display):
                x.XNextEvent(self.display, byref(event))
            elif not select.select([x.XConnectionNumber(self.display)], [], [], PATIENCE_SECONDS)[
                0
            ]:
                raise RuntimeError("the window does not answer")
        return (time.monotonic() - began) * 1000
