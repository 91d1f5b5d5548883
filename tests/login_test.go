package tests

import (
	"testing"

	"example.com/sluice/tests/rig"
)

func TestLoginForms(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	s.start()

	logins := map[string]rig.Login{
		"PASS with everything": {Nick: "alice", User: "ignored", Pass: "alice/test:" + password},
	}
	for _, name := range []string{"alice/test", "alice/test@phone", "alice@phone/test"} {
		logins["SASL as "+name] = rig.Login{Nick: "alice", Account: name, Password: password}
		logins["USER as "+name] = rig.Login{Nick: "alice", User: name, Pass: password}
	}
	for name, login := range logins {
		t.Run(name, func(t *testing.T) {
			device := rig.Dial(t, s.bouncer.Addr, "device")
			device.Register(login)
			device.Expect(rig.Is("JOIN", channel).From("alice"))
		})
	}
}

func TestLoginWithoutNetwork(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	bouncer := sluice.Serve()

	rig.Dial(t, bouncer.Addr, "SASL").Register(rig.Login{Nick: "alice", Account: "alice", Password: password})
	if !admits(t, bouncer, "alice", password) {
		t.Error("the right password was refused")
	}
	if admits(t, bouncer, "alice", "wrong") {
		t.Error("a wrong password was accepted")
	}
	if admits(t, bouncer, "mallory", password) {
		t.Error("an unknown user was accepted")
	}
}

// admits reports whether the bouncer welcomes a user who logs in by PASS.
func admits(t *testing.T, bouncer *rig.Bouncer, user, password string) bool {
	t.Helper()
	device := rig.Dial(t, bouncer.Addr, user)
	defer device.Close()
	device.Introduce(rig.Login{Nick: user, Pass: password})
	return device.Expect(rig.Is("001").Or(rig.Is("464"))).Command == "001"
}
