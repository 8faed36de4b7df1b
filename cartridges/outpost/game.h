/* The rules' numbers, and what each file offers the others. */
#ifndef GAME_H
#define GAME_H

#include "nes.h"
#include "assets.h"

enum { TITLE, BRIEFING, PLAYING, CLEARED, ENDING, GAME_OVER };                   /* phase */
enum { ALIVE = 1, DYING };                                                       /* player_state */
enum { STANDING, PRONE, JUMPING, FALLING };                                      /* player_pose */
enum { EMPTY, LEDGE, GROUND };                                                   /* terrain */
enum { FREE, RUNNER, GUNNER, TURRET, DRONE, GATE, BOSS, BULLET, BLAST };         /* object_kind */
enum { HERO_COLOURS, ENEMY_COLOURS, FIRE_COLOURS, METAL_COLOURS };               /* sprite palettes */
enum { SHOT_SOUND, JUMP_SOUND, HIT_SOUND, BLAST_SOUND, DEATH_SOUND, BULLET_SOUND, PAUSE_SOUND };

enum {
    STAGES = 3,
    START_LIVES = 3,
    OBJECTS = 12,
    SHOTS = 4,
    FEET = 12,      /* below the centre of anything that walks */
    BRINK_Y = 184,  /* whatever walks and is lower than this is in a pit, and falls straight */
    JUMP_SPEED = 60, /* these three in sixteenths of a pixel */
    GRAVITY = 2,
    FALL_SPEED = 64,
    WARNING_FRAMES = 20, /* an enemy glows for this long before it fires */
    BLAST_FRAMES = 24,
    TOO_CLOSE = 40  /* no enemy fires from nearer than this, since nobody could dodge */
};

/* motion.s */
u8 move_object(void);
void move_shots(void);
void copy_terrain(void);
u8 terrain_at_probe(void);
u8 shot_in_reach(void);
u8 player_in_reach(void);

/* world.c */
void __fastcall__ begin_loading(u8 map);
void continue_loading(void);
void scroll_one_pixel(void);
void print(u8 row, const char *text);

/* player.c */
void place_player(void);
void update_player(void);
void kill_player(void);

/* objects.c */
extern const u8 full_hp[];
void clear_objects(void);
u8 spawn(u8 new_kind, u8 x, u8 y);
void __fastcall__ spawn_marker(u8 marker);
void send_runners(void);
void update_objects(void);

/* draw.c */
void draw_play(void);
void draw_mascot(void);

/* sound.c */
void __fastcall__ play_sound(u8 sound);
void play_fanfare(void);

/* phases.c */
void __fastcall__ enter(u8 new_phase);

#endif
