package serve

import (
	"os"
	"strconv"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
)

// notify does nothing without a service manager. A message that is lost shows there, as a timeout.
func notify(state string) { _, _ = daemon.SdNotify(false, state) }

func notifyReady()              { notify(daemon.SdNotifyReady) }
func notifyStopping()           { notify(daemon.SdNotifyStopping) }
func notifyAlive()              { notify(daemon.SdNotifyWatchdog) }
func notifyMainProcess(pid int) { notify("MAINPID=" + strconv.Itoa(pid)) }

// followsMainProcess reports whether whatever started the bouncer can be told that another process has taken over.
func followsMainProcess() bool { return os.Getenv("NOTIFY_SOCKET") != "" }

// watchdogTicks returns nil if there is no watchdog. It ticks often enough for an upgrade to fit between two ticks and the timeout.
func watchdogTicks() <-chan time.Time {
	timeout, _ := daemon.SdWatchdogEnabled(false) // it is zero if it cannot be read
	return time.Tick(timeout / 10)
}
