package serve

import (
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
)

func TestBlockedLogMakesNobodyWaitAndCountsItsLoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		log, stop := queueLog(slog.New(slog.NewTextHandler(w, nil)))
		log.With("user", "al").Info("first")
		synctest.Wait()
		for range maxLogQueue + 7 {
			log.Info("more")
		}
		go func() {
			stop()
			_ = w.Close()
		}()
		read, err := io.ReadAll(r)
		if text := string(read); err != nil || !strings.Contains(text, "first user=al") || strings.Count(text, "more") != maxLogQueue || !strings.HasSuffix(text, "count=7\n") {
			t.Errorf("got %v and %.200q", err, text)
		}
	})
}
