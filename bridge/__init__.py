"""The link to live emulators: the wire protocol, starting an emulator, recording and driving."""
