"""Stands in for logind, through which mutter opens the display."""
import os

import dbus
import dbus.service
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib

SESSION = "org.freedesktop.login1.Session"


class Session(dbus.service.Object):
    @dbus.service.method(dbus.PROPERTIES_IFACE, "s", "a{sv}")
    def GetAll(self, interface):
        return {"Active": True}

    @dbus.service.method(SESSION, "b")
    def TakeControl(self, force):
        pass

    @dbus.service.method(SESSION, "uu", "hb")
    def TakeDevice(self, major, minor):
        name = os.path.basename(os.readlink(f"/sys/dev/char/{major}:{minor}"))
        folder = "dri" if name.startswith("card") else "input"
        return dbus.types.UnixFd(os.open(f"/dev/{folder}/{name}", os.O_RDWR | os.O_NONBLOCK)), False

    @dbus.service.method(SESSION, "uu")
    def ReleaseDevice(self, major, minor):
        pass


bus = dbus.SessionBus(mainloop=DBusGMainLoop())
session = Session(bus, "/org/freedesktop/login1/session/c1")
seat = Session(bus, "/org/freedesktop/login1/seat/seat0")
name = dbus.service.BusName("org.freedesktop.login1", bus)
open("/run/logind-ready", "w").close()
GLib.MainLoop().run()
