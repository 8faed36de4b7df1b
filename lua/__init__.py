"""The scripts that run inside an emulator."""
