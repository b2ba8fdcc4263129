"""Stands in for logind, through which mutter and KWin open the display."""
import os

import dbus
import dbus.service
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib

ROOT = "/org/freedesktop/login1"
SESSION_PATH, SEAT_PATH = f"{ROOT}/session/c1", f"{ROOT}/seat/seat0"
SESSION = "org.freedesktop.login1.Session"
PROPERTIES = {"Active": True, "Id": "seat0", "VTNr": dbus.UInt32(1), "Seat": ("seat0", dbus.ObjectPath(SEAT_PATH))}


class Session(dbus.service.Object):
    @dbus.service.method(dbus.PROPERTIES_IFACE, "s", "a{sv}")
    def GetAll(self, interface):
        return PROPERTIES

    @dbus.service.method(dbus.PROPERTIES_IFACE, "ss", "v")
    def Get(self, interface, name):
        return PROPERTIES[name]

    @dbus.service.method("org.freedesktop.login1.Manager", "s", "o")
    def GetSession(self, name):
        return SESSION_PATH

    @dbus.service.method(SESSION)
    def Activate(self):
        pass

    @dbus.service.method(SESSION, "b")
    def TakeControl(self, force):
        pass

    @dbus.service.method(SESSION, "uu", "hb")
    def TakeDevice(self, major, minor):
        name = os.path.basename(os.readlink(f"/sys/dev/char/{major}:{minor}"))
        folder = "dri" if name.startswith("card") else "input"
        with open(os.open(f"/dev/{folder}/{name}", os.O_RDWR | os.O_NONBLOCK)) as device:
            return dbus.types.UnixFd(device), False

    @dbus.service.method(SESSION, "uu")
    def ReleaseDevice(self, major, minor):
        pass


bus = dbus.SessionBus(mainloop=DBusGMainLoop())
objects = [Session(bus, path) for path in (ROOT, SESSION_PATH, SEAT_PATH)]
name = dbus.service.BusName("org.freedesktop.login1", bus)
open("/run/logind-ready", "w").close()
GLib.MainLoop().run()
