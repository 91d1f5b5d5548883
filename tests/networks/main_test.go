package networks

import (
	"flag"
	"os"
	"testing"

	"example.com/sluice/tests/rig"
)

var full = flag.Bool("full", false, "paste more lines and join more channels, which takes minutes on the slowest servers")

// sized returns usual, or the larger size of a full run.
func sized(usual, inFull int) int {
	if *full {
		return inFull
	}
	return usual
}

func TestMain(m *testing.M) { os.Exit(rig.MainInParallel(m, 32)) }
