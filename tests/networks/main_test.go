package networks

import (
	"os"
	"testing"

	"example.com/sluice/tests/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.MainInParallel(m, 32)) }
