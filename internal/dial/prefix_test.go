package dial

import (
	"net/netip"
	"strings"
	"testing"
)

func TestEachUserHasTheirOwnAddressInThePrefix(t *testing.T) {
	for _, text := range []string{"2001:db8:1::/48", "2001:db8:1:2::/63", "2001:db8::/99", "127.64.0.0/10"} {
		p := &SourcePrefix{netip.MustParsePrefix(text), []byte("key")}
		al, bo, elsewhere := p.Address("al"), p.Address("bo"), (&SourcePrefix{p.prefix, []byte("other")}).Address("al")
		if !p.prefix.Contains(al) || !p.prefix.Contains(bo) || al == bo || al == elsewhere || al != p.Address("al") {
			t.Errorf("%s gives %v, %v, and with another key %v", text, al, bo, elsewhere)
		}
	}
}

func TestSourcePrefixMustBeARangeWithRoom(t *testing.T) {
	for _, text := range []string{"2001:db8::1", "2001:db8::/120", "example.org", "::ffff:127.0.0.0/104"} {
		if _, err := NewSourcePrefix(text, nil); err == nil || !strings.Contains(err.Error(), "such as") {
			t.Errorf("%s gives %v", text, err)
		}
	}
}
