//go:build !purego

#include "textflag.h"

// LINES gives a hint for each cache line from R0, for R1 bytes.
#define LINES(HINT) \
	ADD  R0, R1     \
	AND  $-64, R0   \
next:               \
	PRFM (R0), HINT \
	ADD  $64, R0    \
	CMP  R1, R0     \
	BLO  next

// func passing(start, size uintptr)
TEXT ·passing(SB), NOSPLIT, $0-16
	MOVD start+0(FP), R0
	MOVD size+8(FP), R1
	LINES(PLDL1STRM)
	RET

// func lasting(start, size uintptr)
TEXT ·lasting(SB), NOSPLIT, $0-16
	MOVD start+0(FP), R0
	MOVD size+8(FP), R1
	LINES(PLDL1KEEP)
	RET
