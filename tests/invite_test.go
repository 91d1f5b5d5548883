package tests

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/sluice/tests/rig"
)

// A visitor is a browser without a screen: it keeps cookies and follows redirects.
type visitor struct {
	t      *testing.T
	client *http.Client
}

func newVisitor(t *testing.T) visitor {
	t.Helper()
	jar, _ := cookiejar.New(nil) // it cannot fail without options
	return visitor{t, &http.Client{Jar: jar}}
}

// open returns the status line and the page. With a form, it posts that.
func (v visitor) open(address string, form url.Values) string {
	v.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(v.t.Context(), method, address, strings.NewReader(form.Encode()))
	if err != nil {
		v.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := v.client.Do(request)
	if err != nil {
		v.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		v.t.Fatal(err)
	}
	return response.Status + "\n" + string(body)
}

var invitationLink = regexp.MustCompile(`/invite\?code=(\w+)`)

func TestInvitationLetsAFriendChooseAPasswordOnce(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	sluice.Run("user", "role", "alice", "admin")
	early := invitationLink.FindStringSubmatch(sluice.Run("user", "invite", "Dana"))
	for args, want := range map[string]string{"alice": "taken", "dana": "open invitation", "a/b": "cannot be", "--expires=soon": "not a time", "--expires=1y": "90d", "revoke 1": "no invitation"} {
		expectMentions(t, sluice.Try("", append([]string{"user", "invite"}, strings.Fields(args)...)...).Stderr, want)
	}
	bouncer := sluice.ServeWith("--listen", "irc://127.0.0.1:0", "--listen", "http://127.0.0.1:0", "--log-level", "debug")
	site, guest := "http://"+bouncer.AddrOf("http"), newVisitor(t)
	expectMentions(t, newVisitor(t).open(site+early[0], nil), "200 OK", "<strong>dana</strong>")
	form := url.Values{"code": {early[1]}, "name": {"alice"}, "password": {"hers"}, "again": {"hers"}}
	expectMentions(t, guest.open(site+"/invite", form), "Welcome, dana")
	expectMentions(t, guest.open(site+"/invite", form), "404", "was used")
	expectMentions(t, guest.open(site+"/users/invitations", nil), "403")
	expectMentions(t, tryLogin(rig.Dial(t, bouncer.Addr, "dana"), "dana:hers"), "001")

	bot := openBot(t, bouncer, "alice")
	answer := bot.ask("user invite")
	late := invitationLink.FindStringSubmatch(answer)
	expectMentions(t, answer, site+late[0])
	_, row, _ := strings.Cut(bot.ask("user invite list"), "\n")
	bot.expect("user invite revoke "+strings.Fields(row)[0], "Revoked")
	expectMentions(t, guest.open(site+late[0], nil), "404")
	bouncer.AwaitLog("by invitation")
	if log := strings.Join(bouncer.Log(), "\n"); strings.Contains(log, early[1]) || strings.Contains(log, late[1]) {
		t.Errorf("the log has a code:\n%s", log)
	}
}

func TestInvitationAndOpenIDInABrowser(t *testing.T) {
	t.Parallel()
	w, provider := tour{Browser: rig.StartBrowser(t), t: t}, rig.StartOpenID(t)
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	sluice.Run("user", "role", "alice", "admin")
	sluice.Run("network", "add", "home", "ircs://127.0.0.1:1", "--disabled", "--join", channel)
	w.site = "http://" + sluice.ServeWith(append(provider.Flags(), "--listen", "http://127.0.0.1:0", "--auth-create-users")...).AddrOf("http")

	w.open("/channels")
	w.inspect("login-openid", "Continue with 127.0.0.1")
	w.logIn("alice", password)
	w.open("/channels/settings?network=home&channel=" + url.QueryEscape(channel))
	w.Fill("Detach it after a quiet time of", "soon")
	w.Press("Save")
	w.inspect("channel-settings", "is not a time")
	w.Fill("Detach it after a quiet time of", "90m")
	w.Press("Save")
	w.inspect("channels-quiet", "detaches after 1h30m")

	sluice.Run("user", "invite", "erin")
	w.Press("Users")
	w.inspect("users-invitations")
	w.Press("Invitations")
	w.inspect("invitations", "erin")
	w.Press("Make the link")
	w.inspect("invited", "only this once")
	link := invitationLink.FindString(rig.InBrowser(w.Browser, chromedp.Evaluate[string]("document.body.innerText")))
	w.Press("Log out")
	w.open(link)
	w.inspect("invite")
	w.Fill("User name", "dana")
	w.Fill("Password", "hers")
	w.Fill("Password again", "hers")
	w.Press("Create the account")
	w.Expect("Welcome, dana")
	w.Press("Log out")

	provider.Next(rig.OpenIDLogin{Subject: "1", Name: "fay"})
	w.open("/password")
	w.Press("Continue with 127.0.0.1")
	w.inspect("password-outside", "Another system logs you in")
}
