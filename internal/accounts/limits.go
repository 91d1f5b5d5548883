package accounts

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"example.com/sluice/storage"
)

const (
	// NoLimit is how [storage.Unlimited] is written.
	NoLimit = "unlimited"
	// MaxNetworks bounds the networks of one user, whatever their limit.
	MaxNetworks = 100
)

// ParseSize reads a limit in bytes, such as 100MiB. It refuses "0", which could be meant as no limit or as its opposite.
func ParseSize(setting, text string) (storage.Limit, error) {
	if text == NoLimit {
		return storage.Unlimited, nil
	}
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 || n > math.MaxInt64 {
		return 0, fmt.Errorf("%s is a size such as 100MiB or 2GB, or %s, not %q", setting, NoLimit, text)
	}
	// ParseBytes drops commas, so that 1,5GB is 15GB, and rounds 3.5 down to 3 bytes.
	switch unit := strings.TrimSpace(strings.TrimLeft(text, "0123456789.")); {
	case strings.Contains(text, ","):
		return 0, fmt.Errorf("%s is a size without a comma, such as 1.5GB or 1500MB, not %q", setting, text)
	case strings.Contains(text, ".") && (unit == "" || strings.EqualFold(unit, "B")):
		return 0, fmt.Errorf("%s is a whole number of bytes, or a size with a unit such as 3.5MiB, not %q", setting, text)
	}
	return storage.Limit(n), nil
}

// ParseNetworks reads a limit on a user's networks.
func ParseNetworks(setting, text string) (storage.Limit, error) {
	return parseCount(setting, text, MaxNetworks)
}

// ParseDevices reads a limit on a user's devices.
func ParseDevices(setting, text string) (storage.Limit, error) {
	return parseCount(setting, text, maxDevicePasswords)
}

func parseCount(setting, text string, most int) (storage.Limit, error) {
	if text == NoLimit {
		return storage.Unlimited, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		return 0, fmt.Errorf("%s is a number from 1 to %d, or %s, not %q", setting, most, NoLimit, text)
	}
	return storage.Limit(n), nil
}

// CheckRoom returns an error if a user who has count of something may not have another. most applies whatever their limit.
func CheckRoom(things string, count int, limit, most storage.Limit) error {
	switch {
	case limit.ReachedBy(int64(count)):
		return fmt.Errorf("the limit on %s is %d for this user; remove one, or ask an administrator to raise it", things, limit)
	case most.ReachedBy(int64(count)):
		return fmt.Errorf("a user may have %d %s; remove one first", most, things)
	default:
		return nil
	}
}

// DefaultLimits returns the limits of users who have none of their own. That on uploads is not among them.
func (reg *Registry) DefaultLimits() storage.Limits { return *reg.defaultLimits.Load() }

// SetDefaultLimits also saves them, for commands that run while the bouncer does not. They apply even if that fails.
func (reg *Registry) SetDefaultLimits(limits storage.Limits) error {
	if *reg.defaultLimits.Swap(&limits) == limits {
		return nil
	}
	return reg.store.SaveDefaultLimits(limits)
}

// LimitsOf returns the limits that apply to a user.
func (reg *Registry) LimitsOf(user string) (storage.Limits, error) {
	u, err := reg.store.User(user)
	return u.Limits.Or(reg.DefaultLimits()), err
}

// countDevices counts each name once, however many networks it is on. Clients that gave no name cannot
// be told apart, so they count as the most that are on any one network.
func countDevices(attached []Attachment) int64 {
	named, unnamed, mostUnnamed := map[string]bool{}, map[string]int{}, 0
	for _, a := range attached {
		if a.Device != "" {
			named[a.Device] = true
		} else {
			unnamed[a.Network]++
			mostUnnamed = max(mostUnnamed, unnamed[a.Network])
		}
	}
	return int64(len(named) + mostUnnamed)
}

// checkDevices refuses a connection that would be a further device, if those that are attached have reached the limit.
func checkDevices(attached []Attachment, next Attachment, limit storage.Limit) error {
	if count := countDevices(attached); limit.ReachedBy(count) && countDevices(append(attached, next)) > count {
		return fmt.Errorf("your limit on devices that are connected at once is %d; disconnect one, or ask an administrator to raise it", limit)
	}
	return nil
}
