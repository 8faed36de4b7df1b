"""outpost, the run-and-gun cartridge that comes with padmimic."""
