; The RAM map. games/outpost/addresses.py names the same addresses. Add at the end of a segment, to keep the rest.
.include "nes.inc"

.segment "STATE": zeropage
u8 phase
u8 stage                ; from 0; 3 at the ending
u8 lives                ; with the one in use
u8 paused
u8 phase_timer
u8 scrolled             ; pixels in this frame
u16 camera_end
u8 target_hp            ; of the gate or boss, from the start of the stage
u8 runner_timer

u8 player_state
u8 player_x             ; on the screen, of the body's centre
u8 player_y
s8 player_vx            ; pixels a frame, also while pushing the view
s8 player_vy            ; sixteenths of a pixel a frame
u8 player_y_fraction
u8 player_pose
u8 player_faces_left
s8 player_aim_x
s8 player_aim_y
u8 player_protection    ; frames left
u8 player_timer         ; frames left of dying, or of dropping through a ledge

u8 map_number
u8 columns_loaded
u8 loading

u8 slot                 ; the object being updated
u8 probe_x              ; arguments of the routines in motion.s
u8 probe_y
u8 reach_x
u8 reach_y
u8 body_y               ; the player's hit box in this pose
u8 body_half_width
u8 body_half_height
u8 kind                 ; of the object being updated

.segment "ARRAYS"
u8 object_kind, 12      ; 0 in a free slot, whose other bytes are stale
u8 object_x, 12
u8 object_y, 12
u8 object_hp, 12
s8 object_vx, 12        ; sixteenths of a pixel a frame, over the ground
s8 object_vy, 12
u8 object_timer, 12     ; frames until it fires, or until a blast ends
u8 object_flash, 12
u8 object_x_fraction, 12
u8 object_y_fraction, 12

u8 shot_y, 4            ; the player's shots; 0 in a free slot
u8 shot_x, 4
s8 shot_vx, 4           ; pixels a frame
s8 shot_vy, 4
.res 120

u8 terrain, 512         ; (map column % 32) * 16 + row
