package bouncer

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/device"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/panics"
	"example.com/sluice/internal/push"
	"example.com/sluice/storage"
)

// A supervisor starts and stops networks, and replaces one that has panicked.
type supervisor struct {
	running runningNetworks
	users   userLocks

	// These are the bouncer's.
	ctx      context.Context
	started  <-chan struct{}
	env      *network.Env
	store    *storage.Store
	log      *slog.Logger
	accounts *accounts.Registry
	devices  *device.Server
	push     *push.Service
	limits   *Limits
	disk     *diskWatch
}

// serving reports whether the bouncer has started, and has not begun to close.
func (s *supervisor) serving() bool {
	select {
	case <-s.started:
		return s.ctx.Err() == nil
	default:
		return false
	}
}

// startNetwork connects to a stored network, unless its user is disabled. The caller holds the user's lock.
func (s *supervisor) startNetwork(settings storage.Network) error {
	if s.accounts.IsDisabled(settings.User) {
		return nil
	}
	nw, err := s.load(settings)
	if err == nil {
		s.start(nw)
	}
	return err
}

func (s *supervisor) start(nw *network.Network) {
	s.push.Watch(nw)
	nw.Start(s.ctx, s.disk.fault())
	s.running.add(nw)
	s.limits.report(nw.User, nw)
}

func (s *supervisor) load(settings storage.Network) (nw *network.Network, err error) {
	panicked := panics.Catch(func() { nw, err = network.Load(s.env, settings) })
	return nw, cmp.Or(panicked, err)
}

// replaceFailed puts a halted network, fresh from the store, in place of one that has panicked.
// It does not connect by itself, since the server may well send the same again.
func (s *supervisor) replaceFailed(failed *network.Network, cause error) {
	defer s.users.lock(failed.User)()
	if s.ctx.Err() != nil || s.running.find(failed.User, failed.Name) != failed {
		return
	}
	s.stopNetwork(failed, "An internal error stopped this network; the bouncer's log has the details")
	if panics.Is(failed.Halted()) {
		return // it is a replacement itself, and another would fare no better
	}
	settings, err := settingsOf(s.store, failed.User, failed.Name)
	var nw *network.Network
	if err == nil {
		nw, err = s.load(settings)
	}
	if err != nil {
		panics.Log(failed.Log, "cannot start a network", err)
		return
	}
	nw.Halt(cause)
	s.start(nw)
}

// stopNetwork ends a network's connection and those of its devices. The caller holds the user's lock.
func (s *supervisor) stopNetwork(nw *network.Network, reason string) {
	s.running.remove(nw)
	nw.Stop(reason)
	s.push.Forget(nw)
}

// runningOrLoaded returns a running network, or else loads one that does not connect.
// Unless the caller holds the user's lock, that network may meanwhile start without seeing what is done to the copy.
func (s *supervisor) runningOrLoaded(settings storage.Network) (*network.Network, error) {
	if nw := s.running.find(settings.User, settings.Name); nw != nil && nw.ID == settings.ID {
		return nw, nil
	}
	return s.load(settings)
}

// stopNetworksOf quits a user's networks. The caller holds the user's lock.
func (s *supervisor) stopNetworksOf(user, reason string) {
	for _, nw := range s.running.of(user) {
		s.stopNetwork(nw, reason)
		s.devices.NetworkRemoved(user, nw.ID)
	}
}

// startNetworksOf starts those of a user's networks that should be running and are not. The caller holds the user's lock.
func (s *supervisor) startNetworksOf(user string) error {
	if !s.serving() {
		return nil
	}
	stored, err := s.store.Networks(user)
	s.startNetworks(stored, nil)
	return err
}

// startNetworks logs a network that cannot start, and starts the others without it. Some may be loaded already.
func (s *supervisor) startNetworks(stored []storage.Network, loaded map[storage.NetworkID]*network.Network) {
	for _, settings := range stored {
		if s.running.find(settings.User, settings.Name) != nil {
			continue
		}
		if nw := loaded[settings.ID]; nw != nil {
			s.start(nw)
		} else if err := s.startNetwork(settings); err != nil {
			panics.Log(s.log.With("user", settings.User, "network", settings.Name), "cannot start a network", err)
		}
	}
}

// loadResumed loads the networks that have been handed a connection, on every core, since their messages wait.
// It closes a connection that cannot be resumed, and that network then connects as after a restart.
func (s *supervisor) loadResumed(stored []storage.Network, handovers []network.Handover) map[storage.NetworkID]*network.Network {
	byID := make(map[storage.NetworkID]storage.Network, len(stored))
	for _, settings := range stored {
		byID[settings.ID] = settings
	}
	var mu sync.Mutex
	resumed := map[storage.NetworkID]*network.Network{}
	inParallel(handovers, runtime.GOMAXPROCS(0), func(h network.Handover) {
		settings, known := byID[h.ID]
		nw, err := (*network.Network)(nil), errors.New("it has been removed or disabled")
		if known && !settings.Disabled && !s.accounts.IsDisabled(settings.User) {
			nw, err = s.resume(settings, h)
		}
		if err != nil {
			panics.Log(s.log.With("user", settings.User, "network", settings.Name), "cannot resume a connection", err)
			_ = h.Conn.Close()
			return
		}
		mu.Lock()
		defer mu.Unlock()
		resumed[h.ID] = nw
	})
	return resumed
}

func (s *supervisor) resume(settings storage.Network, h network.Handover) (*network.Network, error) {
	nw, err := s.load(settings)
	if err != nil {
		return nil, err
	}
	panicked := panics.Catch(func() { err = nw.Resume(h) })
	return nw, errors.Join(panicked, err)
}
