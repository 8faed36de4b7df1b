/* Enemies, their bullets and blasts. */
#include <string.h>
#include "game.h"

enum { RIGHT_EDGE = 255, AIM_STEPS = 8, CHEST = 3, BOSS_TOP = 136, BOSS_BOTTOM = 176 };

/* By kind:                        free runner gunner turret drone gate boss bullet blast */
const u8 full_hp[]             = { 0,   1,     1,     3,     1,    10,  24,  0,     0 };
static const u8 half_widths[]  = { 0,   6,     6,     8,     8,    8,   14,  2,     0 };
static const u8 half_heights[] = { 0,   12,    12,    8,     7,    16,  16,  2,     0 };
static const u8 reload_times[] = { 0,   0,     110,   130,   120,  110, 50,  0,     0 };

/* By stage: the least frames between runners. */
static const u8 runner_gaps[] = {110, 90, 75};

/* A bullet's speed along its longer and its shorter axis, by slope in eighths. */
static const u8 long_speeds[] = {20, 20, 19, 19, 18, 17, 16, 15, 14};
static const u8 short_speeds[] = {0, 2, 5, 7, 9, 11, 12, 13, 14};

static u8 has_fired; /* aiming is slow, so only one enemy fires in a frame */

void clear_objects(void)
{
    memset(object_kind, FREE, OBJECTS);
    memset(shot_y, 0, SHOTS);
}

/* Returns the slot, or OBJECTS if none is free. Slot 0 is kept for the gate or boss, which must never be left out. */
u8 spawn(u8 new_kind, u8 x, u8 y)
{
    u8 place = new_kind != GATE && new_kind != BOSS;
    while (object_kind[place])
        if (++place == OBJECTS) return OBJECTS;
    object_kind[place] = new_kind;
    object_x[place] = x;
    object_y[place] = y;
    object_hp[place] = full_hp[new_kind];
    object_timer[place] = new_kind == BLAST ? BLAST_FRAMES : 30 + (random_high & 31);
    object_vx[place] = 0;
    object_vy[place] = 0;
    object_flash[place] = 0;
    object_x_fraction[place] = 0;
    object_y_fraction[place] = 0;
    return place;
}

/* Stands the marker's object on the bottom of its cell. */
void __fastcall__ spawn_marker(u8 marker)
{
    u8 new_kind = marker >> 4;
    if (new_kind) spawn(new_kind, RIGHT_EDGE, (marker & 15) * 16 + 16 - half_heights[new_kind]);
}

void send_runners(void)
{
    u8 row, place;
    if (--runner_timer) return;
    runner_timer = runner_gaps[stage] + (random_low & 63);
    if (object_kind[0]) return;
    /* The first floor at or under a random height. */
    probe_x = RIGHT_EDGE - 4;
    for (row = 5 + (random_high & 7); row < ROWS; ++row) {
        probe_y = row * 16;
        if (!terrain_at_probe()) continue;
        place = spawn(RUNNER, probe_x, probe_y - FEET);
        if (place != OBJECTS) object_vx[place] = -12 - (random_high >> 5);
        return;
    }
}

static void fire_at_player(void)
{
    u8 across, down, slope, place, target_y;
    s8 vx, vy;
    target_y = player_y - CHEST;
    if (kind == GUNNER) probe_y -= CHEST;
    across = player_x < probe_x ? probe_x - player_x : player_x - probe_x;
    down = target_y < probe_y ? probe_y - target_y : target_y - probe_y;
    if (player_state != ALIVE || (across < TOO_CLOSE && down < TOO_CLOSE)) return;
    /* Those that the player has left behind give up. */
    if (player_x > probe_x && across >= TOO_CLOSE) return;
    if (across >= down) {
        slope = (u16)(down * AIM_STEPS + across / 2) / across;
        vx = long_speeds[slope];
        vy = short_speeds[slope];
    } else {
        slope = (u16)(across * AIM_STEPS + down / 2) / down;
        vx = short_speeds[slope];
        vy = long_speeds[slope];
    }
    place = spawn(BULLET, probe_x, probe_y);
    if (place == OBJECTS) return;
    object_vx[place] = player_x < probe_x ? -vx : vx;
    object_vy[place] = target_y < probe_y ? -vy : vy;
    play_sound(BULLET_SOUND);
}

static void walk(void)
{
    u8 depth;
    if (probe_y > BRINK_Y) object_vx[slot] = 0;
    probe_y += FEET;
    depth = probe_y & 15;
    if (depth < FALL_SPEED / 16 && terrain_at_probe()) {
        object_y[slot] = probe_y - depth - FEET;
        object_vy[slot] = 0;
    } else if (object_vy[slot] < FALL_SPEED) {
        object_vy[slot] += GRAVITY;
    }
}

static void hover(void)
{
    if (kind == DRONE) {
        object_vx[slot] = -8;
        object_vy[slot] = probe_x & 32 ? 6 : -6;
    } else if (probe_y >= BOSS_BOTTOM) {
        object_vy[slot] = -6 - (random_low & 7);
    } else if (probe_y <= BOSS_TOP) {
        object_vy[slot] = 6 + (random_low & 7);
    }
}

static void explode(void)
{
    object_kind[slot] = BLAST;
    object_timer[slot] = BLAST_FRAMES;
    object_vx[slot] = object_vy[slot] = object_hp[slot] = 0;
}

static void take_hit(void)
{
    --object_hp[slot];
    if (!slot) target_hp = object_hp[0];
    if (object_hp[slot]) {
        object_flash[slot] = 4;
        play_sound(HIT_SOUND);
        return;
    }
    explode();
    play_sound(BLAST_SOUND);
    if (!slot) enter(CLEARED);
}

static u8 count_down(void)
{
    u8 left = object_timer[slot];
    if (left) --left;
    object_timer[slot] = left;
    return left;
}

static void update_object(void)
{
    if (kind == BLAST) {
        if (!count_down()) object_kind[slot] = FREE;
        return;
    }
    if (phase == CLEARED) {
        explode();
        return;
    }
    reach_x = half_widths[kind];
    reach_y = half_heights[kind];
    if (kind != BULLET) {
        if (object_flash[slot]) --object_flash[slot];
        /* The gate or boss is shielded until the view stops, and while the player is down. */
        if (shot_in_reach() && (slot || (camera == camera_end && player_state == ALIVE))) {
            take_hit();
            if (!object_hp[slot]) return;
        }
    }
    if (player_in_reach() && !player_protection && player_state == ALIVE) {
        kill_player();
        if (kind == BULLET) object_kind[slot] = FREE;
    }
    if (kind == BULLET) return;
    if (kind == RUNNER) {
        walk();
        return;
    }
    if (kind == DRONE || kind == BOSS) hover();
    if (count_down() || has_fired) return;
    has_fired = 1;
    object_timer[slot] = reload_times[kind] + (random_low & 63);
    fire_at_player();
}

void update_objects(void)
{
    has_fired = 0;
    for (slot = 0; slot < OBJECTS; ++slot) {
        kind = object_kind[slot];
        if (kind && move_object()) update_object();
    }
}
