//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Shifted by these, bit i of a byte becomes the sign of lane i, which is what a blend looks at.
DATA toSign<>+0(SB)/8, $0x0000001e0000001f
DATA toSign<>+8(SB)/8, $0x0000001c0000001d
DATA toSign<>+16(SB)/8, $0x0000001a0000001b
DATA toSign<>+24(SB)/8, $0x0000001800000019
GLOBL toSign<>(SB), RODATA|NOPTR, $32

#define LESS $1
#define LESS_OR_EQUAL $2

// func sweepAVX2(eye *gaze, blocks *block, n int, was, in, near *uint64)
TEXT ·sweepAVX2(SB), NOSPLIT, $96-48
	MOVQ eye+0(FP), AX
	MOVQ blocks+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ was+24(FP), R8
	MOVQ in+32(FP), R9
	MOVQ near+40(FP), R10

	VBROADCASTSS gaze_x(AX), Y6
	VBROADCASTSS gaze_y(AX), Y7
	VBROADCASTSS gaze_z(AX), Y8
	VBROADCASTSS gaze_aheadX(AX), Y9
	VBROADCASTSS gaze_aheadZ(AX), Y10

	// The limits to enter stay in registers, and those to stay go on the stack.
	VBROADCASTSS gaze_byState+limits_radius(AX), Y11
	VBROADCASTSS gaze_byState+limits_far(AX), Y12
	VBROADCASTSS gaze_byState+limits_cone(AX), Y13
	VBROADCASTSS gaze_byState+limits__size+limits_radius(AX), Y0
	VBROADCASTSS gaze_byState+limits__size+limits_far(AX), Y1
	VBROADCASTSS gaze_byState+limits__size+limits_cone(AX), Y2
	VMOVUPS      Y0, 0(SP)
	VMOVUPS      Y1, 32(SP)
	VMOVUPS      Y2, 64(SP)

	VPCMPEQD Y14, Y14, Y14
	VPSRLD   $1, Y14, Y14  // all but the sign

block:
	XORQ DX, DX

eight:
	VMOVUPS block_x(SI), Y0
	VMOVUPS block_y(SI), Y1
	VMOVUPS block_z(SI), Y2
	VSUBPS  Y6, Y0, Y0
	VSUBPS  Y7, Y1, Y1
	VSUBPS  Y8, Y2, Y2

	VMULPS Y0, Y0, Y3
	VMULPS Y2, Y2, Y4
	VADDPS Y4, Y3, Y3 // level
	VMULPS Y1, Y1, Y1
	VADDPS Y1, Y3, Y1 // distance
	VMULPS Y9, Y0, Y0
	VMULPS Y10, Y2, Y2
	VADDPS Y2, Y0, Y0
	VANDPS Y14, Y0, Y2
	VMULPS Y2, Y0, Y0 // ahead

	VPBROADCASTB (R8)(DX*1), Y5
	VPSLLVD      toSign<>(SB), Y5, Y5
	VBLENDVPS    Y5, 0(SP), Y11, Y2
	VCMPPS       LESS_OR_EQUAL, Y2, Y1, Y2 // near
	VBLENDVPS    Y5, 32(SP), Y12, Y4
	VCMPPS       LESS_OR_EQUAL, Y4, Y1, Y1
	VBLENDVPS    Y5, 64(SP), Y13, Y4
	VMULPS       Y4, Y3, Y3
	VCMPPS       LESS, Y0, Y3, Y3
	VANDPS       Y3, Y1, Y1
	VORPS        Y2, Y1, Y1                // in

	VMOVMSKPS Y1, AX
	VMOVMSKPS Y2, BX
	MOVB      AX, (R9)(DX*1)
	MOVB      BX, (R10)(DX*1)

	ADDQ $32, SI
	INCQ DX
	CMPQ DX, $8
	JB   eight

	ADDQ $(block__size-8*32), SI
	ADDQ $8, R8
	ADDQ $8, R9
	ADDQ $8, R10
	DECQ CX
	JNZ  block

	VZEROUPPER
	RET
