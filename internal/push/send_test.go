package push

import (
	"errors"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/sluice/internal/dial"
)

func TestRestrictedTargetIsRefusedAtTheDial(t *testing.T) {
	endpoint := httptest.NewTLSServer(nil)
	defer endpoint.Close()
	hook := Target{Format: JSON, URL: endpoint.URL + "/s3cret", Restricted: true}
	err := new(Service).send(t.Context(), hook, event{kind: testEvent})
	if _, temporary := isTemporary(err); !errors.Is(err, dial.ErrPrivate) || temporary || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("a restricted webhook: %v", err)
	}
	hook.Restricted = false
	if err := new(Service).send(t.Context(), hook, event{kind: testEvent}); !errors.Is(err, unreachableError("its certificate is not trusted")) {
		t.Errorf("an administrator's webhook: %v", err)
	}
}
