; Power-on and the frame. All logic runs inside the NMI and keeps nothing in registers,
; so a copy of the RAM is a whole saved game.
.include "nes.inc"
.include "ram.inc"
.import _power_on, _update, send_video, hide_unused_sprites
.importzp sp

C_STACK_TOP = $0800

.segment "HEADER"
    .byte "NES", $1A, 2, 1, %00000001   ; NROM with two name tables side by side

.segment "VECTORS"
    .addr nmi, reset, ignore

.code
reset:
    sei
    cld
    ldx #$40
    stx APU_FRAME
    ldx #$FF
    txs
    inx
    stx PPU_CONTROL
    stx PPU_MASK
    stx DMC_CONTROL
    bit PPU_STATUS
@clear:
    lda #0
    .repeat 8, page
        sta page * $100, x
    .endrepeat
    lda #$FF
    sta _oam, x
    inx
    bne @clear
    lda #>C_STACK_TOP
    sta sp + 1
    lda #$0F
    sta APU_ENABLE
    inc _random_low
    jsr _power_on
    .repeat 2                   ; the video chip ignores writes until it has warmed up
:       bit PPU_STATUS
        bpl :-
    .endrepeat
    lda #CONTROL_BASE
    sta PPU_CONTROL
idle:
    jmp idle

nmi:
    inc _busy
    inc _frame
    jsr send_video
    jsr read_pad
    jsr step_random
    jsr _update
    jsr hide_unused_sprites
    dec _busy
ignore:
    rti

read_pad:
    ldx _pad
    lda #1
    sta PAD_1
    lsr
    sta PAD_1
    .repeat 8
        lda PAD_1
        lsr
        ror _pad
    .endrepeat
    txa
    eor #$FF
    and _pad
    sta _pressed
    rts

; A 16-bit xorshift with shifts 7, 9 and 8. It visits every value but 0.
step_random:
    lda _random_high
    lsr
    lda _random_low
    ror
    eor _random_high
    sta _random_high
    ror
    eor _random_low
    sta _random_low
    eor _random_high
    sta _random_high
    rts
