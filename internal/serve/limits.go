package serve

import (
	"cmp"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/config"
	"example.com/sluice/storage"
)

// A Count is a number, or "unlimited".
type Count string

// UnmarshalText lets a file give a number without quotes.
func (c *Count) UnmarshalText(text []byte) error {
	*c = Count(text)
	return nil
}

// userLimits returns the limits of users who have none of their own.
func (c *Config) userLimits() (limits storage.Limits, err error) {
	read := func(key, text string, parse func(setting, text string) (storage.Limit, error)) storage.Limit {
		limit, invalid := parse(key, cmp.Or(text, accounts.NoLimit))
		err = cmp.Or(err, config.Invalid(invalid, key))
		return max(limit, 0)
	}
	limits.Networks = read("user-networks", string(c.UserNetworks), accounts.ParseNetworks)
	limits.Devices = read("user-devices", string(c.UserDevices), accounts.ParseDevices)
	limits.History = read("user-history", string(c.UserHistory), accounts.ParseSize)
	return limits, err
}
