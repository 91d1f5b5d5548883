package botcompat

import (
	"slices"
	"strings"
)

// A zncCommand is what becomes of some of ZNC's commands.
type zncCommand struct {
	// names are separated by spaces, and match in any case.
	names string
	// run is our command, if one does the same. NETWORK in it stands for the caller's network,
	// and each other word in capitals for the next argument.
	run string
	// advice is given if there is none.
	advice string
}

const (
	noModules    = "there are no modules to load: most are built in, and 'sluice send' and 'sluice watch' run scripts"
	noEquivalent = "there is no such command; tell BouncerServ 'help' for those that there are"
	inHistory    = "history takes the place of buffers: each device is sent what it missed, and 'network set NETWORK --keep AGE' says how long it is kept; 'sluice forget' deletes some in a shell"
	inConfig     = "that is a setting of 'sluice serve'; change its config file and send it SIGHUP"
)

// statusCommands follows CClient::UserCommand of ZNC 1.8.
var statusCommands = []zncCommand{
	{names: "Help", run: "help"},
	{names: "ListChans", run: "channel list --network NETWORK"},
	{names: "Attach EnableChan", run: "channel join CHANNEL"},
	{names: "Detach", run: "channel detach CHANNEL"},
	{names: "DisableChan", advice: use("channel part CHANNEL")},
	{names: "Jump Connect", run: "network reconnect NETWORK"},
	{names: "Disconnect", run: "network disconnect NETWORK"},
	{names: "ListNetworks", run: "network list"},
	{names: "ListServers ListTrustedServerFingerprints ShowBindHost", run: "network show NETWORK"},
	{names: "ListAllUserNetworks", run: "status"},
	{names: "ListClients", run: "device list"},
	{names: "ListUsers", run: "user list"},
	{names: "AddNetwork", advice: use("network add NAME ircs://HOST")},
	{names: "DelNetwork", advice: use("network remove NAME") + ", which deletes its history too"},
	{names: "JumpNetwork", advice: "log in as USER/NAME to use another of your networks"},
	{names: "MoveNetwork", advice: "a network stays with its user; to rename one, " + use("network rename OLD NEW")},
	{names: "AddServer DelServer RemServer", advice: use("network set NETWORK --url ircs://HOST:PORT") + ", with a --url for each server that it should have"},
	{names: "AddTrustedServerFingerprint DelTrustedServerFingerprint", advice: use("network set NETWORK --tls-pin SHA256") + ", with commas between all that it should trust"},
	{names: "SetBindHost SetVHost SetUserBindHost ClearBindHost ClearVHost ClearUserBindHost", advice: use("network set NETWORK --bind ADDRESS")},
	{names: "Traffic", advice: use("user usage")},
	{names: "Uptime", advice: use("status") + " for the state of each network"},
	{names: "Version", advice: "run 'sluice --version' in a shell"},
	{names: "ListNicks", advice: "use /names"},
	{names: "Topics", advice: "use /topic"},
	{names: "Broadcast", advice: use("user broadcast TEXT")},
	{names: "PlayBuffer SetBuffer ClearBuffer ClearAllBuffers ClearAllChannelBuffers ClearAllQueryBuffers", advice: inHistory},
	{names: "ListMods ListModules ListAvailMods ListAvailableModules LoadMod LoadModule UnloadMod UnloadModule ReloadMod ReloadModule UpdateMod UpdateModule", advice: noModules},
	{names: "Rehash ListPorts AddPort DelPort", advice: inConfig},
	{names: "SaveConfig", advice: "every change is saved at once"},
	{names: "Shutdown Restart", advice: "stop or restart 'sluice serve' from a shell"},
	{names: "MOTD ShowMOTD SetMOTD AddMOTD ClearMOTD", advice: noEquivalent},
}

// A zncModule has some commands that are known by name, and advice for the rest.
type zncModule struct {
	commands []zncCommand
	advice   string
}

var modules = map[string]zncModule{
	"status": {statusCommands, noEquivalent},
	"controlpanel": {[]zncCommand{
		{names: "ListUsers", run: "user list"},
		{names: "AddUser", run: "user add NAME --password PASSWORD"},
		{names: "DelUser", advice: use("user remove NAME") + ", which deletes their history too"},
		{names: "ListNetworks", run: "network list --user USER"},
		{names: "Reconnect", run: "network reconnect --user USER NAME"},
		{names: "Disconnect", run: "network disconnect --user USER NAME"},
		{names: "AddChan", run: "channel join --user USER --network NAME CHANNEL"},
		{names: "DelChan", advice: use("channel part CHANNEL --user USER --network NAME")},
		{names: "AddNetwork", advice: use("network add NAME ircs://HOST --user USER")},
		{names: "DelNetwork", advice: use("network remove NAME --user USER") + ", which deletes its history too"},
		{names: "AddServer DelServer", advice: use("network set NAME --user USER --url ircs://HOST:PORT") + ", with a --url for each server that it should have"},
		{names: "Get GetNetwork", advice: use("network show NETWORK")},
		{names: "Set SetNetwork", advice: use("help network set") + " for the nick and other settings, or 'user passwd --password PASSWORD'"},
		{names: "GetChan SetChan", advice: use("help channel")},
		{names: "LoadModule UnloadModule ListMods LoadNetModule UnloadNetModule ListNetMods", advice: noModules},
	}, use("help user") + " or 'help network'"},
	"sasl": {
		[]zncCommand{{names: "Set", run: "network set NETWORK --sasl-user ACCOUNT --sasl-password PASSWORD"}},
		use("network set NETWORK --sasl-user ACCOUNT --sasl-password PASSWORD") + "; there are also --sasl-mechanism and --sasl-optional",
	},
	// Its Set is not run, since ours would remove a SASL login.
	"nickserv":    {advice: use("network set NETWORK --identify nickserv --identify-password PASSWORD")},
	"perform":     {[]zncCommand{{names: "List", run: "network show NETWORK"}}, use("network set NETWORK --on-connect LINE") + ", with an --on-connect for each line that it should send"},
	"cert":        {advice: use("network cert NETWORK")},
	"certauth":    {advice: use("user cert add SHA256")},
	"autoattach":  {advice: use("channel set CHANNEL --reattach-on message")},
	"watch":       {advice: use("help highlight")},
	"push":        {advice: use("help webhook")},
	"simple_away": {advice: "that is built in; to turn it off, " + use("network set NETWORK --no-auto-away")},
	"playback":    {advice: inHistory},
	"log":         {advice: "all history is kept; 'sluice search' and 'sluice export' read it in a shell"},
}

func findZNC(commands []zncCommand, name string) (zncCommand, bool) {
	for _, c := range commands {
		if slices.Contains(strings.Fields(strings.ToLower(c.names)), strings.ToLower(name)) {
			return c, true
		}
	}
	return zncCommand{}, false
}

func translateModule(name string, words []string, network string) ([]Command, error) {
	module, ok := modules[name]
	if !ok {
		return nil, instead(noModules, network)
	}
	if len(words) > 0 {
		if c, ok := findZNC(module.commands, words[0]); ok {
			return c.translate(words[1:], network)
		}
	}
	return nil, instead(module.advice, network)
}

// translate fills in c.run. It gives advice for arguments that may mean something else to ZNC: a mask, a list, or one too many.
func (c zncCommand) translate(args []string, network string) ([]Command, error) {
	if c.run == "" {
		return nil, instead(c.advice, network)
	}
	ours, advice := strings.Fields(c.run), instead(use(c.run), network)
	for i, word := range ours {
		switch {
		case word != strings.ToUpper(word):
		case word == "NETWORK" && network != "":
			ours[i] = network
		case word == "NETWORK", len(args) == 0, word != "PASSWORD" && (strings.HasPrefix(args[0], "-") || strings.ContainsAny(args[0], "*?,$")):
			return nil, advice
		default:
			ours[i], args = args[0], args[1:]
		}
	}
	if len(args) > 0 {
		return nil, advice
	}
	return []Command{ours}, nil
}
