"""Reading a scene from outpost's RAM."""

from typing import Any

from padmimic.compiling import inlined, kernel, routine, signed, whole
from padmimic.games.outpost import addresses as at
from padmimic.games.outpost.addresses import Kind, Pose
from padmimic.games.run_and_gun.scene import JUMPING, LEDGE, PRONE, SHOT, STANDING, Scene, Thing
from padmimic.interfaces import Ints, Ram

BODIES = (Pose.STANDING.value, Pose.JUMPING.value, Pose.PRONE.value, Pose.STANDING.value)  # by the scene's poses


@kernel
def read_scenes(rows: Ram, positions: Ints, scenes: Any) -> None:
    for row in range(len(rows)):
        ram, scene = rows[row], scenes[row]
        scene.position = positions[row]
        _read_player(ram, scene)
        camera = scene.position - whole(ram[at.PLAYER_X])
        scene.grid_x = camera % at.CELL
        for column in range(17):
            start = at.TERRAIN + (camera // at.CELL + column) % at.TERRAIN_COLUMNS * at.TERRAIN_STRIDE
            for line in range(at.TERRAIN_ROWS):
                scene.cells[line, column] = LEDGE * (ram[start + line] != 0)  # no floor here is a wall as well
        for slot in range(at.OBJECT_SLOTS):
            if Kind.FREE < ram[at.OBJECT_KIND + slot] < Kind.BLAST:
                _read_object(ram, slot, scene.things[scene.count])
                scene.count += 1


@routine
def _read_player(ram: Ram, scene: Scene) -> None:
    pose = ram[at.PLAYER_POSE]
    scene.x, scene.y, scene.vx = ram[at.PLAYER_X], ram[at.PLAYER_Y], signed(ram[at.PLAYER_VX])
    scene.airborne = pose >= Pose.JUMPING
    scene.vy = signed(ram[at.PLAYER_VY]) / at.SUBPIXELS * scene.airborne
    scene.pose = JUMPING if pose == Pose.JUMPING else PRONE if pose == Pose.PRONE else STANDING
    scene.facing, scene.shield = -1 if ram[at.PLAYER_FACES_LEFT] else 1, ram[at.PLAYER_PROTECTION]
    scene.stage = ram[at.STAGE]
    for slot in range(at.SHOT_SLOTS):
        scene.shots += ram[at.SHOT_Y + slot] != 0
    scene.jump_speed, scene.gravity, scene.feet = at.JUMP_SPEED / at.SUBPIXELS, at.GRAVITY / at.SUBPIXELS, at.FEET
    scene.shot_speed, scene.left_edge, scene.right_edge = at.SHOT_SPEED, 8, 248
    scene.gun_height, scene.prone_gun_height = -at.MUZZLE_OFFSETS[0], -at.MUZZLE_OFFSETS[1]


@routine
def _read_object(ram: Ram, slot: int, thing: Thing) -> None:
    kind = thing.kind = whole(ram[at.OBJECT_KIND + slot])
    thing.x, thing.y = ram[at.OBJECT_X + slot], ram[at.OBJECT_Y + slot]
    thing.vx, thing.vy = (
        signed(ram[at.OBJECT_VX + slot]) / at.SUBPIXELS,
        signed(ram[at.OBJECT_VY + slot]) / at.SUBPIXELS,
    )
    thing.hit_points, thing.attack_timer = ram[at.OBJECT_HP + slot], ram[at.OBJECT_TIMER + slot]
    thing.is_shot, thing.is_target = kind == Kind.BULLET, kind in (Kind.GATE, Kind.BOSS)
    thing.dangerous, thing.shootable = True, not thing.is_shot
    width, height = at.HALF_WIDTHS[kind], at.HALF_HEIGHTS[kind]
    _set_box(thing, SHOT, width, height, 0)
    for pose in range(SHOT):
        body = BODIES[pose]
        _set_box(
            thing, pose, width + at.BODY_HALF_WIDTHS[body], height + at.BODY_HALF_HEIGHTS[body], at.BODY_OFFSETS[body]
        )


@inlined
def _set_box(thing: Thing, pose: int, half_width: int, half_height: int, raised: int) -> None:
    thing.boxes[pose, 0], thing.boxes[pose, 2] = -half_width, half_width
    thing.boxes[pose, 1], thing.boxes[pose, 3] = -half_height - raised, half_height - raised
