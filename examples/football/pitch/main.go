// Command pitch writes the level of football to the file that it is given. It stands in for an editor such as Blender.
package main

import (
	"log"
	"os"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("name the file to write, as in: go run ./pitch game/pitch.glb")
	}
	if err := os.WriteFile(os.Args[1], glb(triangles(), markers()), 0o600); err != nil {
		log.Fatal(err)
	}
}
