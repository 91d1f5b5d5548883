package simulator

import "example.com/sluice/wire"

// remarks are what the members say, each with the reply that it gets, if any.
var remarks = []struct{ text, reply string }{
	{"good morning, or whatever it is where you are", "teatime here, as always"},
	{"has anyone seen my other mitten?", "try the pocket of the coat you wore last winter"},
	{"the bread came out \x02perfect\x02 this time", "what did you change?"},
	{"what is everyone reading?", "a history of lighthouses. It has its bright spots"},
	{"I wrote up the pond survey: https://example.org/pond/survey", "eleven kinds of snail! I had no idea"},
	{"今日はいい天気ですね", "散歩に行きましょう 🌸"},
	{"大家好，今天喝什么茶？", "乌龙茶 🍵"},
	{"is it too late to plant garlic?", "not if the ground is still soft"},
	{"it turned out to be a missing comma", "it is \x1dalways\x1d a missing comma"},
	{"soup or sandwiches?", "why choose"},
	{text: wire.Action("puts the kettle on")},
	{text: wire.Action("waves from the back of the room")},
	{text: wire.Action("passes round a tin of ginger biscuits")},
	{text: "look, a \x0304r\x0307a\x0308i\x0309n\x0311b\x0312o\x0313w\x03 over the hill"},
	{text: "tests: \x0303\x02128 passed\x0f, \x03040 failed\x03. I am going outside while it lasts"},
	{text: "reminder that the picnic is on \x1fSaturday\x1f, by the old mill"},
	{text: "I took the long way home along the canal, and a heron stood so still beside the lock that I wished it good evening twice before deciding it was a statue. Then it flew off."},
	{text: "My plan for the weekend is to sort the shelf by colour, regret it, sort it by author again, and find three books I had forgotten I owned."},
	{text: "tonight's star chart, for those with clear skies: https://example.org/sky"},
	{text: "안녕하세요, 모두 좋은 하루 보내세요"},
	{text: "hello all"},
	{text: "brb, toast"},
	{text: "rain on a tin roof is the best sound there is"},
	{text: "the cat has claimed the keyboard, so expect some typos"},
	{text: "finished the jigsaw! only one piece missing 🧩"},
	{text: "first tomato of the year 🍅"},
	{text: "I like how calm it is in here"},
	{text: "just learned that a group of puffins is called a circus"},
	{text: "the library has fixed its squeaky door and I rather miss it"},
	{text: "three rows of knitting done, two undone. Progress"},
}

var (
	reactions = []string{"👍", "🎉", "😄", "💚", "👀"}
	answers   = []string{
		"good to have you here!",
		"I am only simulated, but I quite agree",
		"tell me more",
		"noted. Would you like some tea?",
		"that is the best thing I have read all day",
	}
)
