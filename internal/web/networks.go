package web

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/presets"
	"example.com/sluice/storage"
)

func showNetworks(r *request) error {
	list, err := run(r, admin.ListNetworks{})
	if err != nil {
		return err
	}
	return r.render("networks", "Networks", list.Networks)
}

// networkOptions returns the caller's networks as the choices of a field.
func networkOptions(r *request) (options []option, err error) {
	list, err := run(r, admin.ListNetworks{})
	for _, n := range list.Networks {
		options = append(options, option{n.Network, n.Network})
	}
	return options, err
}

func orAllNetworks(networks []option) []option {
	return append([]option{{"", "All networks"}}, networks...)
}

// network returns the caller's network that the path names.
func (r *request) network() admin.NetworkName { return admin.NetworkName{Name: r.PathValue("network")} }

func showNewNetwork(r *request) error {
	if r.form.Get("preset") == "" && r.Method != http.MethodPost {
		return r.render("presets", "Add a network", presets.All())
	}
	preset, _ := presets.Find(r.form.Get("preset"))
	r.form.suggest("name", preset.Name)
	r.form.suggest("url", preset.URL)
	r.form.suggest("nick", network.DefaultNick(r.caller.User))
	r.form.suggest("login", string(cmp.Or(preset.Login, presets.SASL)))
	var logins []option
	for _, l := range []presets.Login{presets.SASL, presets.NickServ, presets.Q, presets.X, presets.Token, presets.NoLogin} {
		logins = append(logins, option{string(l), l.Describe()})
	}
	return r.render("newnetwork", "Add "+cmp.Or(preset.Title, "a network"), struct {
		Preset presets.Network
		Logins []option
	}{preset, logins})
}

func addNetwork(r *request) error {
	add := admin.AddNetwork{NetworkName: admin.NetworkName{Name: r.form.Get("name")}, Values: admin.Values{}, Join: r.form.Get("join")}
	for _, name := range []string{"url", "nick", "plain-passwords", "disabled"} {
		add.Values[name] = []string{r.form.Get(name)}
	}
	if url := r.form.Get("url"); url != "" && !strings.Contains(url, "://") {
		add.Values["url"] = []string{"ircs://" + url}
	}
	if password := r.PostForm.Get("password"); password != "" {
		preset, _ := presets.Find(r.form.Get("preset"))
		account := cmp.Or(r.form.Get("account"), r.form.Get("nick"), network.DefaultNick(r.caller.User))
		settings := presets.Login(r.form.Get("login")).Settings(account, password, preset.HideHost)
		if settings == nil {
			return r.reject("login", errors.New("choose how to log in, or leave the password empty"), showNewNetwork)
		}
		for _, s := range settings {
			add.Values[s.Name] = []string{s.Value}
		}
	} else if r.form.Get("account") != "" {
		return r.reject("password", errors.New("give the account's password, or leave the account empty"), showNewNetwork)
	}
	saved, err := run(r, add)
	if err != nil {
		return r.reject(newNetworkField(badSetting(r, admin.FindBadSetting{AddNetwork: add}, err)), err, showNewNetwork)
	}
	return r.done("/", "Added the network %s.", saved.Name)
}

// newNetworkField returns the field from which the form for a new network takes a setting.
func newNetworkField(setting string) string {
	switch {
	case strings.HasSuffix(setting, "-password"):
		return "password"
	case strings.HasSuffix(setting, "-user"):
		return "account"
	case slices.Contains([]string{"name", "url", "nick", "join", "plain-passwords"}, setting):
		return setting
	default:
		return ""
	}
}

// wantedSetting matches an error that asks for a setting which was not given.
var wantedSetting = regexp.MustCompile(`; (?:give it with|give|use [^"]* or add) --([a-z-]+?)(?:-stdin)?(?:[ ,]|$)`)

// badSetting returns the name of the setting that err is about, or "".
func badSetting(r *request, find admin.FindBadSetting, err error) string {
	if errors.Is(err, storage.ErrExists) {
		return "name"
	}
	if match := wantedSetting.FindStringSubmatch(err.Error()); match != nil {
		return match[1]
	}
	name, _ := run(r, find) // without a name, the problem is shown above the form
	return name
}

func showNetwork(r *request) error {
	settings, err := run(r, admin.ShowNetwork{NetworkName: r.network()})
	if err != nil {
		return statusError{http.StatusNotFound, err}
	}
	list, err := run(r, admin.ListNetworks{})
	i := slices.IndexFunc(list.Networks, func(s network.Status) bool { return s.Network == settings.Name })
	if i < 0 {
		return cmp.Or[error](err, errNoPage)
	}
	r.form.suggest("name", settings.Name)
	return r.render("network", settings.Name, struct {
		Status network.Status
		Groups []settingGroup
	}{list.Networks[i], settingGroups(r, settings.Values)})
}

func setNetwork(r *request) error {
	set := admin.SetNetwork{NetworkName: r.network(), Values: changedSettings(r.form)}
	if len(set.Values) == 0 {
		return r.done(link("/network/"+set.Name), "Nothing was changed.")
	}
	saved, err := run(r, set)
	if err != nil {
		return r.reject(badSetting(r, admin.FindBadSetting{AddNetwork: admin.AddNetwork(set), Exists: true}, err), err, showNetwork)
	}
	if saved.RemovedLogin != admin.NoLogin {
		return r.done("/network/"+saved.Name, "Saved the settings. The new way of logging in replaces the old one.")
	}
	return r.done("/network/"+saved.Name, "Saved the settings.")
}

func renameNetwork(r *request) error {
	renamed, err := run(r, admin.RenameNetwork{NetworkName: r.network(), To: r.form.Get("name")})
	if err != nil {
		return r.reject("name", err, showNetwork)
	}
	return r.done("/network/"+renamed.To, "Renamed the network to %s.", renamed.To)
}

func connectNetwork(r *request) error {
	n, err := run(r, admin.ReconnectNetwork{NetworkName: r.network()})
	if err != nil {
		return err
	}
	return r.done("/", "Connecting to %s.", n.Name)
}

func disconnectNetwork(r *request) error {
	n, err := run(r, admin.DisconnectNetwork{NetworkName: r.network()})
	if err != nil {
		return err
	}
	return r.done("/", "Disconnected from %s.", n.Name)
}

func confirmRemoveNetwork(r *request) error {
	n, err := run(r, admin.ShowNetwork{NetworkName: r.network()})
	if err != nil {
		return statusError{http.StatusNotFound, err}
	}
	return r.confirm("Remove "+n.Name+"?", confirmation{
		Detail: "Its settings and all its history will be deleted. This cannot be undone.", Button: "Remove the network", Back: "/network/" + n.Name,
	})
}

func removeNetwork(r *request) error {
	n, err := run(r, admin.RemoveNetwork{NetworkName: r.network()})
	if err != nil {
		return err
	}
	return r.done("/", "Removed the network %s.", n.Name)
}
