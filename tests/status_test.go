package tests

import (
	"encoding/json"
	"reflect"
	"testing"

	"example.com/sluice/tests/rig"
)

func TestStatusAsJSON(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	s.start()
	status := func() map[string]any {
		t.Helper()
		var got struct{ Networks []map[string]any }
		out := s.sluice.Run("status", "--json")
		if err := json.Unmarshal([]byte(out), &got); err != nil || len(got.Networks) != 1 {
			t.Fatalf("want one network in %s: %v", out, err)
		}
		return got.Networks[0]
	}

	got := status()
	for key, want := range map[string]any{
		"user": "alice", "network": "test", "url": s.link.URL(), "nick": "alice", "state": "connected", "error": "",
		"queued": 0.0, "channels": 1.0, "notices": 0.0, "connections": 1.0, "via": 0.0, "devices": []any{"laptop"},
	} {
		if !reflect.DeepEqual(got[key], want) {
			t.Errorf("%s is %#v, want %#v", key, got[key], want)
		}
	}
	if _, ok := got["lag_ms"].(float64); !ok {
		t.Errorf("lag_ms is %#v, want a number", got["lag_ms"])
	}

	s.bouncer.Stop()
	if got := status(); got["state"] != "stopped" || !reflect.DeepEqual(got["devices"], []any{}) {
		t.Errorf("got %v, want it stopped, with an empty list of devices", got)
	}
}

func TestStatusSpellsOutWhatCouldActOnATerminal(t *testing.T) {
	t.Parallel()
	s, server := simulatedScene(t, 0, channel)
	laptop := s.attach("laptop")
	laptop.Await(rig.EndOfNames(channel))
	const nick = "a\x1b[2J\u009b\u202e"
	server.Send(":alice!u@h NICK " + nick)
	laptop.Expect(rig.Is("NICK", nick))
	expectMentions(t, s.sluice.Run("status"), `a\x1b[2J\u009b\u202e`)
	expectMentions(t, s.sluice.Run("status", "--json"), `"nick":"a\u001b[2J\u009b\u202e"`)
}
