"""Textual's way to the terminal, which takes over from the first frame and shortens what it sends."""

from textual.drivers.linux_driver import LinuxDriver

from gembawalk.tui.output import first_frame
from gembawalk.tui.output.style_codes import shortened


class Driver(LinuxDriver):
    _taking_over = False

    def start_application_mode(self) -> None:
        usual_modes = first_frame.take_over()
        self._taking_over = usual_modes is not None
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.attrs_before = usual_modes or self.attrs_before

    def write(self, data: str) -> None:
        # To ask for the alternate screen again would wipe it.
        if not (self._taking_over and data == first_frame.ALTERNATE_SCREEN):
            super().write(shortened(data))
