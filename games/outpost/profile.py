class Outpost:
    name = "outpost"

    def knows(self, rom_md5: str) -> bool:
        return False
