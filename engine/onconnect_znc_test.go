package engine_test

import (
	"strings"
	"testing"

	"example.com/sluice/engine"
)

func TestOnConnectLineForZNCIsRefused(t *testing.T) {
	for _, line := range []string{
		"PRIVMSG *sasl :set al hunter2", "/msg *nickserv set hunter2", "QUOTE NOTICE bo,*status hunter2", "/znc *sasl set al hunter2",
	} {
		if _, err := engine.ParseOnConnect(line); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v", line, err)
		}
	}
	if _, err := engine.ParseOnConnect("MSG *#go hello"); err != nil {
		t.Errorf("a status prefix gives %v", err)
	}
}
