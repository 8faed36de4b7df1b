"""outpost's RAM map and the numbers of its rules. cartridges/outpost/ram.s declares the same variables.

Positions are screen pixels of a body's centre, with y growing down. Speeds are signed bytes.
"""

from enum import IntEnum

FRAME = 0x00
BUSY = 0x01  # 1 while a frame's logic runs
PAD = 0x02  # the buttons that produced this RAM, in padmimic's bit order
PRESSED = 0x03
RANDOM_LOW = 0x04  # with RANDOM_HIGH, never both 0
RANDOM_HIGH = 0x05
CAMERA = 0x06  # two bytes, low first

PHASE = 0x20
STAGE = 0x21
LIVES = 0x22  # with the one in use
PAUSED = 0x23
SCROLLED = 0x25  # pixels in the last frame
CAMERA_END = 0x26  # two bytes, low first
TARGET_HP = 0x28  # of the gate or boss, from the start of the stage
RUNNER_TIMER = 0x29

PLAYER_STATE = 0x2A
PLAYER_X = 0x2B
PLAYER_Y = 0x2C
PLAYER_VX = 0x2D  # pixels a frame, also while pushing the view
PLAYER_VY = 0x2E  # in SUBPIXELS
PLAYER_POSE = 0x30
PLAYER_FACES_LEFT = 0x31
PLAYER_AIM_X = 0x32  # -1, 0 or 1
PLAYER_AIM_Y = 0x33
PLAYER_PROTECTION = 0x34  # frames left

# Arrays of OBJECT_SLOTS. A free slot's other bytes are stale. Slot 0 is kept for the gate or boss.
OBJECT_KIND = 0x300
OBJECT_X = 0x30C
OBJECT_Y = 0x318
OBJECT_HP = 0x324
OBJECT_VX = 0x330  # in SUBPIXELS, over the ground
OBJECT_VY = 0x33C
OBJECT_TIMER = 0x348  # frames until it fires

# The player's shots: arrays of SHOT_SLOTS.
SHOT_Y = 0x378  # 0 in a free slot
SHOT_X = 0x37C
SHOT_VX = 0x380  # pixels a frame, on the screen
SHOT_VY = 0x384

# The cell at a screen point is TERRAIN + (camera + x) // CELL % TERRAIN_COLUMNS * TERRAIN_STRIDE + y // CELL.
# It is valid from 192 pixels left of the view to 48 right of it, as far as the stage goes.
TERRAIN = 0x400

OBJECT_SLOTS = 12
SHOT_SLOTS = 4
CELL = 16
TERRAIN_COLUMNS = 32
TERRAIN_ROWS = 15
TERRAIN_STRIDE = 16


class Phase(IntEnum):
    TITLE = 0
    BRIEFING = 1
    PLAYING = 2
    CLEARED = 3
    ENDING = 4
    GAME_OVER = 5


class PlayerState(IntEnum):
    ABSENT = 0
    ALIVE = 1
    DYING = 2


class Pose(IntEnum):
    STANDING = 0
    PRONE = 1
    JUMPING = 2
    FALLING = 3


class Terrain(IntEnum):
    """Either floor is the top edge of its cell, and holds only what comes from above."""

    EMPTY = 0
    LEDGE = 1  # Down + A drops through it, if there is a floor below
    GROUND = 2


class Kind(IntEnum):
    FREE = 0
    RUNNER = 1
    GUNNER = 2
    TURRET = 3
    DRONE = 4
    GATE = 5
    BOSS = 6
    BULLET = 7
    BLAST = 8  # harmless


SUBPIXELS = 16  # to a pixel
JUMP_SPEED = 60  # these four in SUBPIXELS a frame
GRAVITY = 2
FALL_SPEED = 64
BULLET_SPEED = 20
SHOT_SPEED = 4  # pixels a frame; 3 along each axis on a diagonal
FEET = 12  # below the player's centre
TOE = 4  # a floor holds the player from this far to either side
SCROLL_X = 112  # the player pushes the view from here
WALL_X = 196  # and goes no further than here

# Two boxes touch when their centres are nearer than the sum of their halves on both axes. A player's shot is a point.
# By Kind:
FULL_HP = (0, 1, 1, 3, 1, 10, 24, 0, 0)
HALF_WIDTHS = (0, 6, 6, 8, 8, 8, 14, 2, 0)
HALF_HEIGHTS = (0, 12, 12, 8, 7, 16, 16, 2, 0)
# By Pose:
BODY_OFFSETS = (0, 8, 0, 0)  # from PLAYER_Y down to the centre of the box
BODY_HALF_WIDTHS = (3, 7, 3, 3)
BODY_HALF_HEIGHTS = (9, 3, 5, 9)
MUZZLE_OFFSETS = (-2, 7, 0, -2)  # from PLAYER_Y down to a level shot
