package engine

import (
	"testing"

	"example.com/sluice/internal/testkit/released"
)

func TestSnapshotKeepsItsReleasedFields(t *testing.T) {
	released.Fields(t, "testdata/snapshot-fields.txt", snapshot{})
}
