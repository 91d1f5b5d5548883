package main

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"example.com/sluice/internal/delay"
	"example.com/sluice/tests/rig"
)

// memory returns the anonymous resident memory, in bytes.
func (b *bouncer) memory() (float64, error) {
	size, err := rig.AnonymousMemory(b.process.Pid)
	return float64(size), err
}

// peakMemory returns the most memory that is seen while work runs.
func (b *bouncer) peakMemory(work func() error) (float64, error) {
	ended := make(chan error, 1)
	go func() { ended <- work() }()
	var peak float64
	for tick := time.Tick(20 * time.Millisecond); ; {
		select {
		case workErr := <-ended:
			now, err := b.memory()
			return max(peak, now), errors.Join(workErr, err)
		case <-tick:
			now, _ := b.memory() // The last sample reports a process that has gone.
			peak = max(peak, now)
		}
	}
}

// disk returns the size of the data folder once nothing has been written to it for settleTime.
func (b *bouncer) disk(ctx context.Context) (float64, error) {
	written := time.Now()
	for deadline := written.Add(idleTimeout); time.Now().Before(deadline); {
		if err := delay.Sleep(ctx, time.Until(written.Add(settleTime))); err != nil {
			return 0, err
		}
		var size int64
		err := filepath.Walk(b.data, func(_ string, info fs.FileInfo, err error) error {
			if err != nil {
				return err
			}
			if info.Mode().IsRegular() {
				size += info.Size()
			}
			if info.ModTime().After(written) {
				written = info.ModTime()
			}
			return nil
		})
		if errors.Is(err, fs.ErrNotExist) {
			written = time.Now()
		} else if err != nil || time.Since(written) >= settleTime {
			return float64(size), err
		}
	}
	return 0, errors.New("the data folder never became quiet")
}
