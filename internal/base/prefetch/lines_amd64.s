//go:build !purego

#include "textflag.h"

// LINES gives a hint for each cache line from AX, for CX bytes.
#define LINES(HINT) \
	ADDQ AX, CX   \
	ANDQ $-64, AX \
next:             \
	HINT (AX)     \
	ADDQ $64, AX  \
	CMPQ AX, CX   \
	JB   next

// func passing(start, size uintptr)
TEXT ·passing(SB), NOSPLIT, $0-16
	MOVQ start+0(FP), AX
	MOVQ size+8(FP), CX
	LINES(PREFETCHT0)
	RET

// func lasting(start, size uintptr)
TEXT ·lasting(SB), NOSPLIT, $0-16
	MOVQ start+0(FP), AX
	MOVQ size+8(FP), CX
	LINES(PREFETCHT0)
	RET
