package admin

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/upload"
	"example.com/sluice/storage"
)

func init() { Register(SetLimits{}) }

// DefaultLimit takes a user's own limit away, so that the default applies.
const DefaultLimit = "default"

// SetLimits changes a user's own limits, and returns what they use.
type SetLimits struct {
	Name string
	// Limits holds those to change, by the names in [LimitSettings].
	Limits map[string]string
}

// A LimitSetting is one of a user's limits.
type LimitSetting struct {
	Name, Label string
	// Size is set if it is a number of bytes.
	Size  bool
	Field func(*storage.Limits) *storage.Limit
	Used  func(Usage) int64
	parse func(setting, text string) (storage.Limit, error)
}

// LimitSettings lists every limit.
var LimitSettings = []LimitSetting{
	{
		"networks", "Networks", false,
		func(l *storage.Limits) *storage.Limit { return &l.Networks },
		func(u Usage) int64 { return int64(u.Networks) }, accounts.ParseNetworks,
	},
	{
		"devices", "Devices", false,
		func(l *storage.Limits) *storage.Limit { return &l.Devices },
		func(u Usage) int64 { return u.Devices }, accounts.ParseDevices,
	},
	{
		"history", "History", true,
		func(l *storage.Limits) *storage.Limit { return &l.History },
		func(u Usage) int64 { return u.HistoryBytes }, accounts.ParseSize,
	},
	{
		"uploads", "Uploads", true,
		func(l *storage.Limits) *storage.Limit { return &l.Uploads },
		func(u Usage) int64 { return u.UploadBytes }, accounts.ParseSize,
	},
}

// Parse reads the limit, or [DefaultLimit] as one that is not set.
func (s LimitSetting) Parse(text string) (storage.Limit, error) {
	if text = strings.TrimSpace(text); text == DefaultLimit {
		return 0, nil
	}
	return s.parse("the limit on "+s.Name, text)
}

// Format writes the limit for people to read.
func (s LimitSetting) Format(limits storage.Limits) string {
	switch limit := int64(*s.Field(&limits)); {
	case limit == 0:
		return DefaultLimit
	case limit < 0:
		return accounts.NoLimit
	default:
		return s.FormatAmount(limit)
	}
}

// FormatAmount writes an amount of what is limited.
func (s LimitSetting) FormatAmount(amount int64) string {
	if s.Size {
		return upload.FormatSize(amount)
	}
	return strconv.FormatInt(amount, 10)
}

// Run implements [Command].
func (c SetLimits) Run(ctx context.Context, env Env) (Usage, error) {
	user, err := env.managedUser(c.Name, "limit")
	if err != nil {
		return Usage{}, err
	}
	var parsed storage.Limits
	var changed []LimitSetting
	for _, s := range LimitSettings {
		if text, given := c.Limits[s.Name]; given {
			if *s.Field(&parsed), err = s.Parse(text); err != nil {
				return Usage{}, err
			}
			changed = append(changed, s)
		}
	}
	if len(changed) == 0 {
		return Usage{}, errors.New("there is nothing to change; give --networks, --devices, --history or --uploads")
	}
	if err := env.Bouncer.Limits.Set(user, func(limits *storage.Limits) {
		for _, s := range changed {
			*s.Field(limits) = *s.Field(&parsed)
		}
	}); err != nil {
		return Usage{}, err
	}
	return ShowUsage{User: user}.Run(ctx, env)
}
