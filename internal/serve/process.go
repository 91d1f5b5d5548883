package serve

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/upgrade"
)

// A process is what outlasts an [instance]: the older processes, the pipes, and the requests
// that come to it from outside. It implements [admin.Server].
type process struct {
	self upgrade.Process
	// path is where the first process's binary was started from. A link is not followed, since it may lead to the next.
	path     string
	pipes    upgrade.Pipes
	upgrades chan upgradeRequest
	reloads  chan os.Signal
	stop     context.CancelFunc

	mu      sync.Mutex
	retired []*upgrade.Retired
	// last and lastErr are the outcome of the latest upgrade.
	last    admin.Upgraded
	lastErr error
}

type upgradeRequest struct {
	binary  string
	checked chan error
}

func newProcess(version string, stop context.CancelFunc) *process {
	path, err := exec.LookPath(os.Args[0])
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		path, _ = os.Executable() // without one, an upgrade must name its binary
	}
	return &process{
		self: upgrade.Process{PID: os.Getpid(), Version: version}, path: path, stop: stop,
		upgrades: make(chan upgradeRequest), reloads: make(chan os.Signal, 1), lastErr: errors.New("there has been no upgrade"),
	}
}

// adopt ties older processes to this one.
func (p *process) adopt(retired ...*upgrade.Retired) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retired = append(p.retired, retired...)
	for _, r := range retired {
		go r.Watch(p.stop, func() {
			select {
			case p.reloads <- syscall.SIGHUP:
			default: // one is already due
			}
		})
	}
}

func (p *process) stillRunning() []*upgrade.Retired {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retired = slices.DeleteFunc(p.retired, func(r *upgrade.Retired) bool {
		if r.Running() {
			return false
		}
		r.Close()
		return true
	})
	return slices.Clone(p.retired)
}

// Processes implements [admin.Server].
func (p *process) Processes() []upgrade.Process {
	processes := []upgrade.Process{p.self}
	for _, r := range slices.Backward(p.stillRunning()) {
		processes = append(processes, r.Process)
	}
	return processes
}

// Upgrade implements [admin.Server].
func (p *process) Upgrade(ctx context.Context, binary string) error {
	request := upgradeRequest{binary, make(chan error, 1)}
	select {
	case p.upgrades <- request:
		return <-request.checked
	case <-ctx.Done():
		return errors.New("the bouncer is stopping, or another upgrade is under way")
	}
}

// LastUpgrade implements [admin.Server].
func (p *process) LastUpgrade() (admin.Upgraded, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.last, p.lastErr
}
