package stress

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/sluice/tests/rig"
)

// A footprint is what the process holds, by its own metrics.
type footprint struct {
	heapMiB, goroutines, descriptors float64
}

func (s *setup) get(url string) string {
	request, _ := http.NewRequestWithContext(s.Context(), http.MethodGet, url, nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		s.Fatal(err)
	}
	return string(body)
}

func (s *setup) footprint(b *rig.Bouncer) footprint {
	url := strings.TrimPrefix(b.AwaitOutput("Metrics are at "), "Metrics are at ")
	s.get(strings.TrimSuffix(url, "metrics") + "debug/pprof/heap?gc=1")
	metrics := s.get(url)
	value := func(name string) float64 {
		v, err := strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + ` (.*)`).FindStringSubmatch(metrics)[1], 64)
		if err != nil {
			s.Fatal(err)
		}
		return v
	}
	return footprint{value("go_memstats_heap_alloc_bytes") / (1 << 20), value("go_goroutines"), value("process_open_fds")}
}

// churn has a device come, ask and go, while people join, talk, change nick and quit. Now and then the upstream is replaced.
func (s *setup) churn(b *rig.Bouncer, round int) {
	if round%10 == 0 {
		s.sluice.Run("network", "set", "sim", "--realname", fmt.Sprint("round ", round))
	}
	d := s.attach(b, fmt.Sprint("device", round%20))
	defer d.Close()
	for i := range 200 {
		s.server.Send(fmt.Sprintf(":n%d_%d!u@h JOIN #demo\r\n:n%[1]d_%[2]d!u@h PRIVMSG #demo :hello, al\r\n:n%[1]d_%[2]d!u@h NICK m%[1]d_%[2]d\r\n:m%[1]d_%[2]d!u@h QUIT :bye", round, i))
	}
	fmt.Fprintf(d, "MONITOR + x%d\r\nWHO #demo\r\nCHATHISTORY LATEST #demo * 100\r\nSEARCH text=hello;in=#demo\r\nPRIVMSG #demo :hi\r\nWHOIS al\r\n", round)
	s.expect(d, " 318 ")
}

func TestChurnLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	s := newSetup(t)
	b := s.sluice.ServeWith("--metrics", "127.0.0.1:0", "--log-level", "warn", "--dial-interval", "0")
	const warmUp = 10
	var rounds int
	for ; rounds < warmUp; rounds++ {
		s.churn(b, rounds)
	}
	before := s.footprint(b)
	for end := time.Now().Add(10 * time.Minute); rounds < 4*warmUp || *full && time.Now().Before(end); rounds++ {
		s.churn(b, rounds)
	}
	// The last device may still be leaving, and history waits in memory until it is committed to the database.
	flat := func(f footprint) bool {
		return f.goroutines <= before.goroutines+3 && f.descriptors <= before.descriptors+3 && f.heapMiB <= before.heapMiB+24
	}
	after := s.footprint(b)
	for deadline := time.Now().Add(patience); !flat(after); after = s.footprint(b) {
		if time.Now().After(deadline) {
			t.Fatalf("from %+v to %+v", before, after)
		}
	}
	t.Logf("%d rounds: heap MiB, goroutines and descriptors from %.1f to %.1f", rounds, before, after)
}
