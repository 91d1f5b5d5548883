package tests

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

type openIDScene struct {
	t        *testing.T
	sluice   *rig.Sluice
	bouncer  *rig.Bouncer
	provider *rig.OpenID
	site     string
}

// newOpenIDScene starts a bouncer while its provider is down. alice has a password, and dana and erin are outside users.
func newOpenIDScene(t *testing.T, flags ...string) openIDScene {
	t.Helper()
	s := openIDScene{t: t, sluice: rig.NewSluice(t), provider: rig.StartOpenID(t)}
	addUser(s.sluice, "alice")
	s.sluice.Run("user", "add", "dana", "--outside")
	s.sluice.Run("user", "add", "erin", "--outside")
	s.provider.Next(rig.OpenIDLogin{Down: "*"})
	s.bouncer = s.sluice.ServeWith(append(append(s.provider.Flags(), "--listen", "irc://127.0.0.1:0", "--listen", "http://127.0.0.1:0"), flags...)...)
	s.site = "http://" + s.bouncer.AddrOf("http")
	return s
}

func (s openIDScene) logIn(login rig.OpenIDLogin, want ...string) visitor {
	s.t.Helper()
	s.provider.Next(login)
	v := newVisitor(s.t)
	expectMentions(s.t, v.open(s.site+"/login/openid?next=//elsewhere.invalid", nil), want...)
	return v
}

func TestOpenIDLogsInOnlyTheLinkedOutsideUser(t *testing.T) {
	t.Parallel()
	s := newOpenIDScene(t)
	const refused, asDana = "cannot log in here", "<span>dana</span>"
	for _, path := range []string{"*", "/token", "/keys"} {
		s.logIn(rig.OpenIDLogin{Subject: "1", Name: "dana", Down: path}, "503", "try again later")
	}
	dana := s.logIn(rig.OpenIDLogin{Subject: "1", Name: "Dana", Claims: map[string]any{"preferred_username": nil}}, asDana)
	s.logIn(rig.OpenIDLogin{Subject: "1", Name: "erin"}, asDana)
	for _, name := range []string{"dana", "alice", "unknown", "erin@example.org", ""} {
		s.logIn(rig.OpenIDLogin{Subject: "2", Name: name}, "403", refused)
	}
	token := regexp.MustCompile(`name="token" value="(\w+)"`).FindStringSubmatch(dana.open(s.site+"/devices", nil))[1]
	expectMentions(t, dana.open(s.site+"/password", url.Values{"token": {token}, "password": {"x"}, "again": {"x"}}), "Nothing was changed", "Another system")
	secret := regexp.MustCompile(`id="device-password">([^<]+)`).FindStringSubmatch(dana.open(s.site+"/devices", url.Values{"token": {token}, "name": {"phone"}}))[1]

	s.provider.Next(rig.OpenIDLogin{Down: "*"})
	expectMentions(t, dana.open(s.site, nil), asDana)
	expectMentions(t, tryLogin(rig.Dial(t, s.bouncer.Addr, "phone"), "dana:"+secret), "001")

	s.sluice.Run("user", "disable", "erin")
	s.logIn(rig.OpenIDLogin{Subject: "3", Name: "erin"}, "403", "disabled")
	s.sluice.Run("user", "unlink", "dana")
	expectMentions(t, dana.open(s.site, nil), "Log in")
	s.logIn(rig.OpenIDLogin{Subject: "2", Name: "dana"}, asDana)
	s.sluice.RunWithInput("local\n", "user", "passwd", "dana", "--password-stdin")
	s.logIn(rig.OpenIDLogin{Subject: "2", Name: "dana"}, refused)
}

func TestOpenIDRefusesWhatItCannotVerify(t *testing.T) {
	t.Parallel()
	s := newOpenIDScene(t, "--auth-create-users")
	s.logIn(rig.OpenIDLogin{Subject: "1", Name: "kim"}, "<span>kim</span>")
	s.logIn(rig.OpenIDLogin{Subject: "2", Name: "\u212aat"}, "403")
	for cause, login := range map[string]rig.OpenIDLogin{
		"different provider": {Claims: map[string]any{"iss": "https://other.invalid"}},
		"expected audience":  {Claims: map[string]any{"aud": "other"}},
		"another client":     {Claims: map[string]any{"azp": "other"}},
		"the nonce":          {Claims: map[string]any{"nonce": "other"}},
		"expired":            {Claims: map[string]any{"exp": 1}},
		"the state":          {State: "other"},
		"signature":          {WrongKey: true},
	} {
		login.Subject, login.Name = "1", "kim"
		expectMentions(t, s.logIn(login, "403", "did not succeed").open(s.site, nil), "Log in")
		s.bouncer.AwaitLog(cause)
	}
	expectMentions(t, newVisitor(t).open(s.site+"/login/openid/callback?code=x&state=", nil), "403")
	if log := strings.Join(s.bouncer.Log(), "\n"); strings.Contains(log, rig.OpenIDSecret) {
		t.Errorf("the log has the secret:\n%s", log)
	}
}

func TestBadOpenIDSettingsAreRefused(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		"--oidc-client-id=x": "needs both",
		"--oidc-client-id=x --oidc-issuer=http://id.invalid":                               "https URL",
		"--oidc-client-id=x --oidc-issuer=https://id.invalid --oidc-secret-file=/dev/null": "on one line",
	} {
		expectMentions(t, rig.NewSluice(t).Try("", strings.Fields("serve "+flags)...).Stderr, want)
	}
}
