/* Sound effects. Each is four register writes, which the sound chip's own envelope and sweep then play out. */
#include "game.h"

enum { PULSE_1 = 0, PULSE_2 = 4, NOISE = 12 };

static const u8 sounds[][5] = {
    /* channel, envelope, sweep, period, length */
    {PULSE_1, 0x41, 0x83, 0x70, 0x38}, /* shot */
    {PULSE_2, 0x82, 0x9B, 0x80, 0x49}, /* jump */
    {NOISE, 0x00, 0x00, 0x04, 0x38},   /* hit */
    {NOISE, 0x05, 0x00, 0x0C, 0x08},   /* blast */
    {PULSE_2, 0x8A, 0xB3, 0xA0, 0x08}, /* death */
    {PULSE_2, 0x01, 0x82, 0xC0, 0x38}, /* bullet */
    {PULSE_2, 0x84, 0x08, 0x6A, 0x08}, /* pause */
};

/* Periods of G4, C5, D5, G5, E5, G5 and C6, one every eight frames; 0 lets the last one ring. */
static const u8 fanfare[] = {254, 213, 190, 142, 169, 142, 106, 0};

void __fastcall__ play_sound(u8 sound)
{
    pointer values = sounds[sound];
    u8 port = values[0];
    u8 index;
    for (index = 1; index < 5; ++index, ++port) APU[port] = values[index];
}

void play_fanfare(void)
{
    u8 period;
    if (phase_timer & 7) return;
    period = fanfare[(phase_timer / 8 + 1) & 7];
    if (!period) return;
    play_sound(PAUSE_SOUND);
    APU[PULSE_2 + 2] = period;
}
