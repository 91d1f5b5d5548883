package importer

import (
	"testing"

	"example.com/sluice/wire"
)

func TestImportedLoginsAreMasked(t *testing.T) {
	for _, c := range [][2]string{{"Q", "AUTH al hunter"}, {"Q", "NEWPASS old Hunter2 Hunter2"}, {"X", "LOGIN Al Hunter2 123456"}, {"root", "identify Hunter2"}} {
		conv, m := newConverter(c[0]), wire.From("me", "PRIVMSG", c[0], c[1])
		if conv.masker.Params(&m, false, conv.state) == nil {
			t.Errorf("not masked: %v", c)
		}
	}
}
