/* Maps: loading them a column a frame, so that no frame lags, and scrolling through them. */
#include <string.h>
#include "game.h"

enum { COLUMNS_AHEAD = 20 }; /* loaded from the view's left edge on */

static const u8 darkness[32] = {
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
};

static pointer __fastcall__ map_column(u8 number)
{
    return maps[map_number].columns + number * COLUMN_BYTES;
}

static void load_column(void)
{
    if (columns_loaded == maps[map_number].width) return;
    new_column_number = columns_loaded;
    new_column = map_column(columns_loaded);
    copy_terrain();
    ++columns_loaded;
}

void __fastcall__ begin_loading(u8 map)
{
    map_number = map;
    camera = columns_loaded = video_mask = 0;
    camera_end = (maps[map_number].width - SCREEN_COLUMNS) * 16;
    new_palette = darkness;
    loading = COLUMNS_AHEAD + 1;
    memset(terrain, EMPTY, sizeof terrain);
}

void continue_loading(void)
{
    if (--loading) {
        load_column();
    } else {
        new_palette = maps[map_number].palette;
        video_mask = VIDEO_ON;
    }
}

void scroll_one_pixel(void)
{
    ++camera;
    scrolled = 1;
    switch ((u8)camera & 15) {
    case 0:
        load_column();
        break;
    case 9: /* the middle of a column is at the right edge */
        spawn_marker(map_column(camera / 16 + SCREEN_COLUMNS)[MARKER_AT]);
    }
}

/* Centres a line of text. Only while the picture is off. */
void print(u8 row, const char *text)
{
    u16 address = 0x2000 + row * 32 + (32 - strlen(text)) / 2;
    PPU_ADDRESS = address >> 8;
    PPU_ADDRESS = address;
    while (*text) PPU_DATA = *text++;
}
