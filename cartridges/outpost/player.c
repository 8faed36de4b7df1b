/* The player: running, jumping, aiming, firing and dying. */
#include "game.h"

enum {
    LEFT_LIMIT = 16,
    SCROLL_X = 112,
    WALL_X = 196, /* where the fort at the end of a stage stops the player */
    SPAWN_X = 40,
    SPAWN_Y = 28,
    PIT_Y = 228,
    TOE = 4, /* a floor holds the player from this far to either side */
    PROTECTION_FRAMES = 150,
    DYING_FRAMES = 70,
    DROP_FRAMES = 12
};

/* By pose. */
static const u8 body_offsets[] = {0, 8, 0, 0};
static const u8 body_half_widths[] = {3, 7, 3, 3};
static const u8 body_half_heights[] = {9, 3, 5, 9};
static const s8 muzzle_offsets[] = {-2, 7, 0, -2};

/* Looks down from the probe. */
static u8 floor_below(void)
{
    for (; probe_y < ROWS * 16; probe_y += 16)
        if (terrain_at_probe()) return 1;
    return 0;
}

static u8 __fastcall__ floor_in_column(u8 x)
{
    probe_x = x;
    probe_y = 0;
    return floor_below();
}

/* Drops the player in over the first place with room to land. */
void place_player(void)
{
    player_x = SPAWN_X;
    while (!floor_in_column(player_x) || !floor_in_column(player_x + 16)) player_x += 8;
    player_y = SPAWN_Y;
    player_state = ALIVE;
    player_pose = FALLING;
    player_vx = player_vy = player_y_fraction = player_timer = player_faces_left = 0;
    player_protection = PROTECTION_FRAMES;
}

void kill_player(void)
{
    player_state = DYING;
    player_timer = DYING_FRAMES;
    player_vx = 0;
    spawn(BLAST, player_x, player_y);
    play_sound(DEATH_SOUND);
}

static u8 floor_under_feet(void)
{
    u8 found;
    probe_y = player_y + FEET;
    probe_x = player_x - TOE;
    found = terrain_at_probe();
    if (found) return found;
    probe_x += 2 * TOE;
    return terrain_at_probe();
}

static void run(void)
{
    player_vx = 0;
    if (player_y > BRINK_Y) return;
    if (pad & PAD_RIGHT) {
        player_faces_left = 0;
        if (player_x >= WALL_X) return;
        player_vx = 1;
        if (player_x >= SCROLL_X && camera != camera_end) scroll_one_pixel();
        else ++player_x;
    } else if (pad & PAD_LEFT) {
        player_faces_left = 1;
        if (player_x <= LEFT_LIMIT) return;
        player_vx = -1;
        --player_x;
    }
}

static void stand(void)
{
    u8 floor = floor_under_feet();
    if (!floor) {
        player_pose = FALLING;
        return;
    }
    player_pose = STANDING;
    if ((u8)(pad & (PAD_DOWN | PAD_LEFT | PAD_RIGHT)) == PAD_DOWN) player_pose = PRONE;
    if (!(pressed & PAD_A)) return;
    if (player_pose == STANDING) {
        player_pose = JUMPING;
        player_vy = -JUMP_SPEED;
        play_sound(JUMP_SOUND);
    } else if (floor == LEDGE) {
        probe_x = player_x;
        probe_y += 16;
        if (!floor_below()) return;
        player_pose = FALLING;
        player_timer = DROP_FRAMES;
    }
}

static void fly(void)
{
    u8 travel, depth;
    travel = player_y_fraction + player_vy + FALL_SPEED; /* the offset keeps it positive */
    player_y_fraction = travel & 15;
    player_y += travel >> 4;
    player_y -= FALL_SPEED / 16;
    if (player_vy < FALL_SPEED) player_vy += GRAVITY;
    if (player_y >= PIT_Y) {
        if (phase == PLAYING) kill_player();
        player_y = PIT_Y;
    } else if (player_timer) {
        --player_timer;
    } else if (player_vy > 0) {
        depth = (player_y + FEET) & 15;
        if (depth < FALL_SPEED / 16 && floor_under_feet()) {
            player_y -= depth;
            player_vy = player_y_fraction = 0;
            player_pose = STANDING;
        }
    }
}

static void aim(void)
{
    player_aim_y = 0;
    if (pad & PAD_UP) player_aim_y = -1;
    else if ((pad & PAD_DOWN) && player_pose != PRONE) player_aim_y = 1;
    player_aim_x = 1;
    if (player_aim_y && !(pad & (PAD_LEFT | PAD_RIGHT))) player_aim_x = 0;
    else if (player_faces_left) player_aim_x = -1;
}

static void fire(void)
{
    u8 shot;
    s8 vx = player_aim_x * 4;
    s8 vy = player_aim_y * 4;
    if (vx && vy) {
        vx -= player_aim_x;
        vy -= player_aim_y;
    }
    for (shot = 0; shot < SHOTS; ++shot) {
        if (shot_y[shot]) continue;
        shot_x[shot] = player_x + player_aim_x * 8;
        shot_y[shot] = player_y + player_aim_y * 8 + muzzle_offsets[player_pose];
        shot_vx[shot] = vx;
        shot_vy[shot] = vy;
        play_sound(SHOT_SOUND);
        return;
    }
}

void update_player(void)
{
    if (player_state == DYING) {
        if (--player_timer) return;
        if (--lives) place_player();
        else enter(GAME_OVER);
        return;
    }
    if (player_protection) --player_protection;
    run();
    if (player_pose < JUMPING) stand();
    if (player_pose >= JUMPING) fly();
    aim();
    if (pressed & PAD_B) fire();
    body_y = player_y + body_offsets[player_pose];
    body_half_width = body_half_widths[player_pose];
    body_half_height = body_half_heights[player_pose];
}
