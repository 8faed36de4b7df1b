/* The sprites of a frame. Nothing here changes the game. */
#include "game.h"

enum { MOST_LIVES_SHOWN = 5 };

static const u8 strides[] = {SPRITE_LEGS_RUN1, SPRITE_LEGS_RUN2, SPRITE_LEGS_RUN3, SPRITE_LEGS_RUN2};
static const u8 tumbles[] = {SPRITE_HERO_TUCK1, SPRITE_HERO_TUCK2, SPRITE_HERO_TUCK3, SPRITE_HERO_TUCK4};
static const u8 blasts[] = {SPRITE_BLAST3, SPRITE_BLAST2, SPRITE_BLAST1, SPRITE_BLAST1};

/* By kind. */
static const u8 pictures[] = {0, SPRITE_RUNNER, SPRITE_GUNNER, SPRITE_TURRET, SPRITE_DRONE, SPRITE_GATE, SPRITE_BOSS};
static const u8 colours[] = {0, ENEMY_COLOURS, ENEMY_COLOURS, METAL_COLOURS, METAL_COLOURS, METAL_COLOURS, METAL_COLOURS};

static u8 beat;     /* 0 to 3, for things that cycle */
static u8 mirrored; /* 0 or 1 */
static u8 picture;

static void draw_mirrored(void)
{
    picture |= mirrored;
    draw_sprite(picture);
}

static void draw_player(void)
{
    if (player_state == DYING) return;
    pen_x = player_x;
    pen_y = player_y;
    pen_palette = HERO_COLOURS;
    if (player_protection & 4) pen_palette = FIRE_COLOURS;
    mirrored = player_faces_left;
    if (player_pose == PRONE) {
        picture = SPRITE_HERO_PRONE;
    } else if (player_pose == JUMPING) {
        picture = tumbles[beat];
    } else {
        picture = SPRITE_LEGS_STAND;
        if (player_pose == FALLING) picture = SPRITE_LEGS_RUN1;
        else if (player_vx) picture = strides[beat];
        draw_mirrored();
        if (!player_aim_y) picture = SPRITE_HERO_LEVEL;
        else if (player_aim_y == 1) picture = SPRITE_HERO_LOW;
        else if (player_aim_x) picture = SPRITE_HERO_HIGH;
        else picture = SPRITE_HERO_UP;
    }
    draw_mirrored();
}

static void draw_object(void)
{
    pen_x = object_x[slot];
    pen_y = object_y[slot];
    pen_palette = FIRE_COLOURS;
    if (kind == BULLET) {
        draw_sprite(SPRITE_BULLET);
        return;
    }
    if (kind == BLAST) {
        picture = object_timer[slot] >> 3;
        draw_sprite(blasts[picture]);
        return;
    }
    if (!object_flash[slot] && (kind == RUNNER || object_timer[slot] > WARNING_FRAMES || (beat & 1)))
        pen_palette = colours[kind];
    mirrored = 1; /* all are drawn facing right */
    if (kind != RUNNER && pen_x < player_x) mirrored = 0;
    if (kind <= GUNNER) {
        picture = SPRITE_LEGS_STAND;
        if (kind == RUNNER) picture = strides[beat];
        draw_mirrored();
    }
    picture = pictures[kind];
    draw_mirrored();
}

static void draw_objects(void)
{
    /* A line shows only eight sprites. Changing the order makes the rest flicker instead of vanish. */
    if (frame & 1) {
        for (slot = 0; slot < OBJECTS; ++slot)
            if (kind = object_kind[slot]) draw_object();
    } else {
        for (slot = OBJECTS - 1; slot != 255; --slot)
            if (kind = object_kind[slot]) draw_object();
    }
}

static void draw_shots(void)
{
    pen_palette = FIRE_COLOURS;
    for (slot = 0; slot < SHOTS; ++slot) {
        if (!(pen_y = shot_y[slot])) continue;
        pen_x = shot_x[slot];
        draw_sprite(SPRITE_SHOT);
    }
}

static void draw_status(void)
{
    pen_palette = HERO_COLOURS;
    pen_x = 20;
    pen_y = 22;
    for (slot = 0; slot < lives && slot < MOST_LIVES_SHOWN; ++slot) {
        draw_sprite(SPRITE_LIFE);
        pen_x += 10;
    }
    if (paused) {
        pen_x = 128;
        pen_y = 56;
        draw_sprite(SPRITE_PAUSE);
    }
}

void draw_play(void)
{
    if (!paused) beat = (frame >> 3) & 3;
    draw_player();
    draw_status();
    draw_objects();
    draw_shots();
}

/* The hero on the title and the ending, raising the gun now and then. */
void draw_mascot(void)
{
    pen_x = 128;
    pen_y = 196;
    pen_palette = HERO_COLOURS;
    draw_sprite(SPRITE_LEGS_STAND);
    draw_sprite(frame & 64 ? SPRITE_HERO_UP : SPRITE_HERO_LEVEL);
}
