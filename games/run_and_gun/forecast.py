"""What a player sees coming: where each move leads and each shot goes, if everything keeps its course.

This is arithmetic on the present scene. No frame is emulated.
"""

from typing import Any

from padmimic.compiling import inlined, routine
from padmimic.games.run_and_gun.scene import (
    EMPTY,
    JUMPING,
    PRONE,
    SHOT,
    SOLID,
    STANDING,
    WADING,
    WATER,
    Scene,
    Thing,
    terrain,
)

# By columns.MOVES.
MOVE_SPEEDS = (0, 1, -1, 0, 0, 1, -1, 0)
LIE, FIRST_JUMP, DROP = 3, 4, 7
# By columns.AIMS.
AIM_X = (1.0, 0.7, 0.0, -0.7, -1.0, -0.7, 0.0, 0.7)
AIM_Y = (0.0, -0.7, -1.0, -0.7, 0.0, 0.7, 1.0, 0.7)
PRONE_AIM = 8
STRIDE = 2
HORIZON = 48
LONGEST_FALL = 120
ROOM = 24  # a clearance that is as good as any more
PIT = 160  # the height that a fall into one counts as
BOTTOM = 232
NO_HIT = 64


@inlined
def gap(thing: Thing, pose: int, x: float, y: float, frames: float) -> float:
    """How far a point is outside a thing's box after some frames; 0 or less inside it."""
    dx, dy = x - thing.x - thing.vx * frames, y - thing.y - (thing.vy + thing.gravity * frames / 2) * frames
    across = max(thing.boxes[pose, 0] - dx, dx - thing.boxes[pose, 2])
    return max(across, thing.boxes[pose, 1] - dy, dy - thing.boxes[pose, 3])


@routine
def follow_move(scene: Scene, move: int, out: Any) -> None:
    x, y, vx, vy, pose = float(scene.x), float(scene.y), float(MOVE_SPEEDS[move]), float(scene.vy), scene.pose
    airborne, solid_from = scene.airborne != 0, 0.0
    if airborne:
        vx = vx or scene.vx
    elif pose != WADING:
        pose = PRONE if move == LIE else STANDING
        if move == DROP:
            airborne, vy, solid_from = True, 0.0, y + 20
        elif move >= FIRST_JUMP:
            airborne, vy, pose = True, -scene.jump_speed, JUMPING
    hit, clearance, landed, landing = HORIZON, float(ROOM), False, 0.0
    for frame in range(STRIDE, LONGEST_FALL, STRIDE):
        if terrain(scene, x + 8 * vx, y) != SOLID:
            x = min(max(x + STRIDE * vx, scene.left_edge), scene.right_edge)
        if airborne:
            y, vy = y + STRIDE * (vy + scene.gravity), vy + STRIDE * scene.gravity
            if vy < 0 and terrain(scene, x, y - 8) == SOLID:
                vy = 0.0
        ground = terrain(scene, x, y + scene.feet)
        held = ground == SOLID or (ground != EMPTY and y >= solid_from)
        for index in range(scene.count):
            thing = scene.things[index]
            if thing.is_platform and gap(thing, STANDING, x, y, frame) <= 4:
                held = True
            if thing.dangerous and scene.shield < frame <= hit:
                clearance = min(clearance, gap(thing, pose, x, y, frame) + frame / 8)
                if gap(thing, pose, x, y, frame) <= 0:
                    hit = frame - 1
        if airborne and held and vy >= 0:
            airborne, vy, pose = False, 0.0, WADING if ground == WATER else STANDING
            if not landed:
                landed, landing = True, y - scene.y
        elif not airborne and not held:
            airborne, vy = True, 0.0
        if y >= BOTTOM:
            landing = landing if landed else PIT
            break
        if frame >= HORIZON and (landed or not airborne):
            break
    out.hit[move], out.clearance[move] = hit, clearance
    out.landing[move], out.falls[move] = landing, landing == PIT


@inlined
def _crossing(start: float, speed: float, low: float, high: float) -> tuple[float, float]:
    if abs(speed) < 1e-3:
        return (0.0, 1e3) if low <= start <= high else (1e3, 0.0)
    first, second = (low - start) / speed, (high - start) / speed
    return min(first, second), max(first, second)


@routine
def follow_shot(scene: Scene, aim: int, out: Any) -> None:
    if aim == PRONE_AIM:
        y, vx, vy = scene.y - scene.prone_gun_height, scene.shot_speed * scene.facing, 0.0
    else:
        y, vx, vy = scene.y - scene.gun_height, scene.shot_speed * AIM_X[aim], scene.shot_speed * AIM_Y[aim]
    soonest, hits_target = float(NO_HIT), False
    for index in range(scene.count):
        thing = scene.things[index]
        if thing.shootable:
            in_x, out_x = _crossing(scene.x - thing.x, vx - thing.vx, thing.boxes[SHOT, 0], thing.boxes[SHOT, 2])
            in_y, out_y = _crossing(y - thing.y, vy - thing.vy, thing.boxes[SHOT, 1], thing.boxes[SHOT, 3])
            arrival = max(in_x, in_y, 0.0)
            if arrival <= min(out_x, out_y, soonest):
                soonest, hits_target = arrival, thing.is_target
    out.aim[aim], out.aim_target[aim] = soonest, hits_target
