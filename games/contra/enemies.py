"""Tables about Contra's enemies, by stage and type."""

import numpy as np

from padmimic.games.contra import addresses as at

# What must be shot to go on, and the arms and the tank, which make the way easier when they are gone.
_TARGETS = (
    (0x11,),
    (0x0A, 0x10, 0x14),
    (0x14, 0x15),
    (0x0A, 0x14, 0x1C),
    (0x12, 0x14),
    (0x13,),
    (0x11, 0x12, 0x16),
    (0x10, 0x16),
)
IS_TARGET = np.array([np.isin(np.arange(256), types) for types in _TARGETS])

HEADS_STAGE, HEAD = 3, 0x1C

# Some keep their true hit points elsewhere: always, or only while they are shut.
HIT_POINTS_AT = np.full((8, 256), at.ENEMY_HIT_POINTS)
HIT_POINTS_AT[1, 0x10], HIT_POINTS_AT[HEADS_STAGE, HEAD] = at.ENEMY_VARIABLE_1, at.ENEMY_VARIABLE_4

# For each class of box: x, y, width and height from the enemy's position. In the order of the scene's poses.
_BOXES = """
-8,-13,16,36 -5,-16,10,31 -11,-22,22,43 -18,-29,36,57 -16,-32,32,8 -7,-18,14,35 -8,-26,16,51 -29,-40,58,79
-29,-30,58,59 -44,-43,88,91 -9,-15,20,41 -14,-7,28,37 -14,-28,28,53 -19,-38,38,74 -15,-26,30,42 -4,-15,8,29

-8,-22,16,30 -6,-10,12,12 -11,-15,22,18 -18,-22,36,36 -16,-32,32,8 -7,-11,14,14 -8,-19,16,30 -29,-33,58,58
-29,-23,58,38 -44,-36,88,70 -9,-8,20,20 -14,0,28,16 -14,-19,28,30 -19,-30,38,53 -15,-13,30,18 -4,-8,8,16

-15,-12,30,13 -12,-13,24,4 -19,-20,38,16 -25,-26,50,28 -16,-32,32,8 -14,-15,28,6 -15,-23,30,22 -36,-37,72,50
-36,-27,72,30 -51,-40,102,62 -16,-12,34,25 -21,-4,42,8 -14,-29,28,26 -26,-34,52,45 -22,-23,44,13 -11,-12,22,4

-9,-15,18,40 -7,-2,20,20 -13,-8,26,26 -19,-14,38,38 -16,-32,32,8 -8,-3,16,16 -9,-11,18,32 -30,-25,60,60
-30,-15,60,40 -45,-28,90,72 -10,0,22,22 -15,8,30,18 -15,-11,30,32 -20,-22,40,55 -13,-13,26,17 -5,0,10,10

-11,-18,22,36 -4,-4,8,8 -11,-11,22,22 -17,-17,34,34 -16,-32,32,8 -6,-6,12,12 -6,-13,12,22 -28,-28,56,56
-28,-18,56,36 -43,-31,86,68 -8,-3,18,18 -13,5,26,14 -13,-13,26,26 -18,-25,36,51 -14,-14,28,19 -2,-2,4,4
"""
BOXES = np.array([box.split(",") for box in _BOXES.split()], np.int64).reshape(5, 16, 4)
STRETCHING = 15  # the class of fire beams and spiked walls
