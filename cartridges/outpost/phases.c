/* The way from the title through the stages to the ending. */
#include "game.h"

enum { BRIEFING_FRAMES = 50, CLEARED_FRAMES = 120, EXPLOSION_FRAMES = 56, PROMPT_FRAMES = 60 };

static const u8 stage_maps[] = {MAP_STAGE1, MAP_STAGE2, MAP_STAGE3};
static const char *const stage_numbers[] = {"STAGE 1", "STAGE 2", "STAGE 3"};
static const char *const stage_names[] = {"PINE RIDGE", "EMBER CANYON", "THE OUTPOST"};

void __fastcall__ enter(u8 new_phase)
{
    phase = new_phase;
    phase_timer = 0;
    if (phase == CLEARED) return;
    clear_objects();
    player_state = 0;
    if (phase == PLAYING) {
        begin_loading(stage_maps[stage]);
        target_hp = full_hp[stage == STAGES - 1 ? BOSS : GATE];
        runner_timer = 200; /* a quiet start */
    } else {
        begin_loading(phase == TITLE ? MAP_TITLE : phase == ENDING ? MAP_ENDING : MAP_CARD);
    }
}

void power_on(void)
{
    enter(TITLE);
}

static void finish_screen(void)
{
    switch (phase) {
    case TITLE:
        print(13, "PRESS START");
        print(15, "A JUMP   B FIRE");
        break;
    case BRIEFING:
        print(11, stage_numbers[stage]);
        print(14, stage_names[stage]);
        break;
    case PLAYING:
        place_player();
        break;
    case ENDING:
        print(9, "THE OUTPOST IS FREE");
        print(12, "THANK YOU FOR PLAYING");
        break;
    case GAME_OVER:
        print(11, "GAME OVER");
        print(14, "PRESS START");
    }
}

static void play(void)
{
    if (pressed & PAD_START) {
        paused ^= 1;
        play_sound(PAUSE_SOUND);
    }
    scrolled = 0;
    if (paused) return;
    move_shots();
    update_player();
    if (phase != PLAYING) return;
    send_runners();
    update_objects();
}

static void celebrate(void)
{
    scrolled = 0;
    if (phase_timer < EXPLOSION_FRAMES && (phase_timer & 7) == 1) {
        spawn(BLAST, 196 + (random_low & 31), 128 + (random_high & 63));
        play_sound(BLAST_SOUND);
    }
    if (phase_timer >= EXPLOSION_FRAMES) play_fanfare();
    move_shots();
    update_player();
    update_objects();
    if (phase_timer == CLEARED_FRAMES) enter(++stage == STAGES ? ENDING : BRIEFING);
}

void update(void)
{
    /* Start counts even while the title loads, so that each wait before it gives its own game. */
    if ((pressed & PAD_START) && (phase == TITLE || phase == GAME_OVER)) {
        stage = 0;
        lives = START_LIVES;
        play_sound(PAUSE_SOUND);
        enter(BRIEFING);
        return;
    }
    if (loading) {
        continue_loading();
        if (!loading) finish_screen();
        return;
    }
    if (phase == PLAYING) {
        play();
    } else {
        if (phase_timer != 255) ++phase_timer;
        if (phase == CLEARED) celebrate();
        else if (phase == BRIEFING && phase_timer == BRIEFING_FRAMES) enter(PLAYING);
        else if (phase == ENDING && phase_timer > PROMPT_FRAMES && (pressed & PAD_START)) enter(TITLE);
    }
    if (player_state) draw_play();
    else if (!loading && (phase == TITLE || phase == ENDING)) draw_mascot();
}
