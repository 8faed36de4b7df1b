; Fills the sprite table from the lists that art.py makes.
.include "ram.inc"
.export _draw_sprite, hide_unused_sprites
.import _sprite_lists
.importzp ptr1

OAM_FULL = 252                  ; the last entry stays free, so that the count never wraps

.code
; void draw_sprite(u8 sprite), centred on the pen. A list holds x + 128, y, tile and flip for each tile, then 0.
_draw_sprite:
    asl
    tax
    lda _sprite_lists, x
    sta ptr1
    lda _sprite_lists + 1, x
    sta ptr1 + 1
    ldx _oam_used
    ldy #0
@tile:
    lda (ptr1), y
    beq @done
    cpx #OAM_FULL
    bcs @done
    adc _pen_x
    eor #$80
    sta _oam + 3, x
    iny
    ror                         ; the tile is on the screen when the carry and the top bit of x agree
    and #$C0
    beq @visible
    cmp #$C0
    beq @visible
    iny
    iny
    iny
    bne @tile
@visible:
    lda (ptr1), y
    clc
    adc _pen_y
    sta _oam, x
    iny
    lda (ptr1), y
    sta _oam + 1, x
    iny
    lda (ptr1), y
    ora _pen_palette
    sta _oam + 2, x
    inx
    inx
    inx
    inx
    iny
    bne @tile
@done:
    stx _oam_used
    rts

hide_unused_sprites:
    ldx _oam_used
    lda #$FF
    bne @test
@hide:
    sta _oam, x
    inx
    inx
    inx
    inx
@test:
    cpx _oam_used_before
    bcc @hide
    lda _oam_used
    sta _oam_used_before
    lda #0
    sta _oam_used
    rts
