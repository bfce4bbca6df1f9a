"""The devices of this machine."""

from typing import NamedTuple, TypedDict

from . import _core


class DeviceOptions(TypedDict, total=False):
    device: str
    threads: int


class DeviceList(NamedTuple):
    """The name of each device by its id, and why each other backend has none."""

    devices: dict[str, str]
    missing: dict[str, str]


def list_devices() -> DeviceList:
    """Finds the devices. Their ids are what the option ``device`` takes."""
    return DeviceList(*_core.list_devices())
