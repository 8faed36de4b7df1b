; Variables that every cartridge has.
.include "nes.inc"

.segment "SYSTEM": zeropage
u8 frame                ; counts every NMI
u8 busy                 ; 1 while a frame's logic runs
u8 pad                  ; buttons held: A is bit 0, Right is bit 7
u8 pressed              ; buttons held now but not in the frame before
u8 random_low           ; one step a frame from power-on
u8 random_high
u16 camera              ; pixels scrolled
u8 video_mask
pointer new_palette     ; 32 colours for the next blanking, or 0
pointer new_column      ; a map column for the next blanking, or 0
u8 new_column_number
u8 oam_used             ; bytes of the sprite table filled in this frame
u8 oam_used_before
u8 pen_x                ; where and in which palette draw_sprite draws
u8 pen_y
u8 pen_palette

.segment "OAM"
u8 oam, 256
