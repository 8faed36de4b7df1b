; What goes to the video chip during blanking: sprites, a palette, one map column and the scroll.
.include "nes.inc"
.include "ram.inc"
.export send_video
.import _cell_top_left, _cell_bottom_left, _cell_top_right, _cell_bottom_right
.importzp tmp1, tmp2

ROWS = 15
ATTRIBUTES_AT = 16              ; in a map column, as maps.py lays it out

.macro send_half_column top, bottom, offset
    .local next
    lda tmp1
    sta PPU_ADDRESS
    lda tmp2
    ora #offset
    sta PPU_ADDRESS
    ldy #0
next:
    lda (_new_column), y
    tax
    lda top, x
    sta PPU_DATA
    lda bottom, x
    sta PPU_DATA
    iny
    cpy #ROWS
    bne next
.endmacro

.code
send_video:
    bit PPU_STATUS
    lda #0
    sta OAM_ADDRESS
    lda #>_oam
    sta OAM_DMA
    lda _new_palette + 1
    beq :+
    jsr send_palette
:   lda _new_column + 1
    beq :+
    jsr send_column
:   lda _camera
    sta PPU_SCROLL
    lda #0
    sta PPU_SCROLL
    lda _camera + 1
    and #1
    ora #CONTROL_BASE
    sta PPU_CONTROL
    lda _video_mask
    sta PPU_MASK
    rts

send_palette:
    lda #$3F
    sta PPU_ADDRESS
    ldy #0
    sty PPU_ADDRESS
:   lda (_new_palette), y
    sta PPU_DATA
    iny
    cpy #32
    bne :-
    lda #0
    sta _new_palette + 1
    rts

send_column:
    lda #CONTROL_BASE | CONTROL_DOWN
    sta PPU_CONTROL
    lda _new_column_number
    and #16
    lsr
    lsr
    ora #$20
    sta tmp1                    ; the name table
    lda _new_column_number
    and #15
    asl
    sta tmp2                    ; the tile column in it
    send_half_column _cell_top_left, _cell_bottom_left, 0
    send_half_column _cell_top_right, _cell_bottom_right, 1
    lda tmp1
    ora #3
    tax
    lda tmp2
    lsr
    lsr
    ora #$C0
    sta tmp2
    ldy #ATTRIBUTES_AT
:   stx PPU_ADDRESS
    lda tmp2
    sta PPU_ADDRESS
    clc
    adc #8
    sta tmp2
    lda (_new_column), y
    sta PPU_DATA
    iny
    bcc :-
    lda #0
    sta _new_column + 1
    rts

.segment "TILES"
    .incbin "tiles.bin"
