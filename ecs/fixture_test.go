package ecs_test

type (
	Position struct{ X, Y float32 }
	Velocity struct{ X, Y float32 }
	Force    struct{ X, Y float32 }
	Mass     struct{ Inverse float32 }
	Age      struct{ Ticks uint16 }
	Heat     struct{ Degrees float32 }
	Charge   struct{ Level float32 }
	Spin     struct{ Turns float32 }
	Label    struct{ Text string } // holds a Go pointer
	Frozen   struct{}
)

type row1 struct{ P *Position }

type row2 struct {
	P *Position
	V *Velocity
}

type row3 struct {
	P *Position
	V *Velocity
	F *Force
}

type row4 struct {
	P *Position
	V *Velocity
	F *Force
	M *Mass
}

type row5 struct {
	P *Position
	V *Velocity
	F *Force
	M *Mass
	A *Age
}

type row6 struct {
	P *Position
	V *Velocity
	F *Force
	M *Mass
	A *Age
	H *Heat
}

type row7 struct {
	P *Position
	V *Velocity
	F *Force
	M *Mass
	A *Age
	H *Heat
	C *Charge
}

type row8 struct {
	P *Position
	V *Velocity
	F *Force
	M *Mass
	A *Age
	H *Heat
	C *Charge
	S *Spin
}

type columns2 struct {
	P []Position
	V []Velocity
}
