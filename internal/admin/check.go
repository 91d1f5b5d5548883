package admin

import (
	"context"
	"time"

	"example.com/sluice/storage"
)

func init() { Register(Check{}) }

// Check reads the whole data folder, and lists what is damaged.
type Check struct{}

// Checked is the result of [Check], or of checking a folder or a backup that no bouncer has open.
type Checked struct {
	Users    int      `json:"users"`
	Networks int      `json:"networks"`
	Records  int      `json:"records"`
	Damage   []Damage `json:"damage"`
	// Repaired is the folder that a repair has made, if any.
	Repaired string `json:"repaired,omitempty"`
	// Salvaged and Unplaced are as in [storage.Report].
	Salvaged int `json:"salvaged,omitempty"`
	Unplaced int `json:"unplaced,omitempty"`
}

// A Damage is one damaged part. A field is zero if it is not known.
type Damage struct {
	Part    string    `json:"part"`
	User    string    `json:"user"`
	Network string    `json:"network"`
	Buffer  string    `json:"buffer"`
	Lost    int       `json:"lost"`
	From    time.Time `json:"from,omitzero"`
	To      time.Time `json:"to,omitzero"`
	Detail  string    `json:"detail"`
	// KeptFile is as in [storage.Damage].
	KeptFile string `json:"kept_file,omitempty"`
}

// Run implements [Command].
func (Check) Run(_ context.Context, env Env) (Checked, error) {
	if !env.Caller.Admin {
		return Checked{}, ErrNotAdmin
	}
	found, err := env.Bouncer.Check()
	return CheckedFrom(found), err
}

// CheckedFrom converts the store's report.
func CheckedFrom(r storage.Report) Checked {
	timeOf := func(m storage.Millis) time.Time {
		// A damaged key can hold any time, and JSON has years of four digits.
		if t := m.Time(); m != 0 && t.Year() >= 0 && t.Year() <= 9999 {
			return t
		}
		return time.Time{}
	}
	c := Checked{Users: r.Users, Networks: r.Networks, Records: r.Records, Salvaged: r.Salvaged, Unplaced: r.Unplaced}
	for _, d := range r.Damage {
		c.Damage = append(c.Damage, Damage{string(d.Part), d.User, d.Network, d.Buffer, d.Records, timeOf(d.From), timeOf(d.To), d.Detail, d.KeptFile})
	}
	return c
}
