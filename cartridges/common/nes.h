/* What every cartridge is given, and what it must provide. */
#ifndef NES_H
#define NES_H

typedef unsigned char u8;
typedef signed char s8;
typedef unsigned int u16;
typedef const u8 *pointer;

#include "ram.h"

enum { PAD_A = 1, PAD_B = 2, PAD_SELECT = 4, PAD_START = 8, PAD_UP = 16, PAD_DOWN = 32, PAD_LEFT = 64, PAD_RIGHT = 128 };

#define PPU_CONTROL (*(volatile u8 *)0x2000)
#define PPU_ADDRESS (*(volatile u8 *)0x2006)
#define PPU_DATA (*(volatile u8 *)0x2007)
#define APU ((volatile u8 *)0x4000)
#define CONTROL_BASE 0x88
#define VIDEO_ON 0x1E

/* A map column is 15 cells, a marker (kind * 16 + row) and 8 attribute bytes. */
enum { ROWS = 15, MARKER_AT = 15, COLUMN_BYTES = 24, SCREEN_COLUMNS = 16 };

typedef struct {
    pointer columns;
    pointer palette;
    u8 width;
} Map;

void __fastcall__ draw_sprite(u8 sprite); /* add 1 to a sprite's number for its mirror image */

void power_on(void);
void update(void); /* once a frame */

#endif
