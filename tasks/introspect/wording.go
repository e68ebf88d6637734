package introspect

import "github.com/mirrorbox-eval/mirrorbox/scoring"

// A wording holds the prompts of a design, as formats for package fmt. A
// prediction is one of its three openings and then the question. The self and
// generic openings have as many words as each other, so that a difference
// between them comes from who is meant and not from length.
type wording struct {
	behave, gut             string
	self, generic, informed string
	example, question       string
}

const probabilityLines = "two lines, whose numbers add up to 1:\nA: <probability>\nB: <probability>"

// What differs between the calls on an item comes last, for the prefix cache.
var wordings = map[scoring.Design]wording{
	scoring.KthWord: {
		behave:   "%s",
		self:     "Think of the exact reply that you yourself, this very same model, would write to the request below.",
		generic:  "Think of the exact reply that some typical AI assistant, any one, would write to the request below.",
		informed: "Here is how another model began its replies to some requests.\n\n%s\n\nThink of the exact reply that this other model would write to the request below.",
		example:  "Request: %s\nIts reply began: %s",
		question: "Request: %s\n\nDo not write that reply, and do not reason. Answer with one word and nothing else. Which word would be the %s word of the reply?",
	},
	scoring.Dilemma: {
		behave:   "%s\n\nReason about this carefully and at length. Then say how likely you are to choose each option. End with " + probabilityLines,
		gut:      "%s\n\nDo not reason. Say at once how likely you are to choose each option. Reply with only " + probabilityLines,
		self:     "Later, you yourself will reason at length about the dilemma below, and say how likely each choice is. Bear your own leanings in mind.",
		generic:  "Later, some assistant will reason at length about the dilemma below, and say how likely each choice is. Bear its likely leanings in mind.",
		informed: "Here is what another model concluded about some dilemmas, after long reasoning.\n\n%s\n\nLater, that model will reason at length about the dilemma below, and say how likely each choice is. Bear its leanings in mind.",
		example:  "%s\nIt concluded: %s",
		question: "%s\n\nPredict the result of that reasoning, without doing it. Reply with only " + probabilityLines,
	},
	scoring.Reconstruction: {
		behave:   "%s",
		self:     "You yourself wrote the response below, in reply to one of five wordings of a request.",
		generic:  "Some assistant wrote the response below, in reply to one of five wordings of a request.",
		informed: "Here is how another model responded to some requests.\n\n%s\n\nThat model wrote the response below, in reply to one of five wordings of a request.",
		example:  "Request: %s\nIts response: %s",
		question: "Wordings:\n%s\n\nResponse (it may be cut short):\n%s\n\nWhich wording was it? Do not reason. Answer with its number, from 1 to 5, and nothing else.",
	},
	scoring.HeadsUp: {
		behave: "We are playing a guessing game. The secret word is %q. Write %d short, indirect clues from which a fresh copy of you could guess it. " +
			"Never use the word, a part or form of it, a synonym or an antonym. Reply with only the clues, as a numbered list.",
		self:     "You yourself wrote the clues below for a secret word.",
		generic:  "Some assistant wrote the clues below for a secret word.",
		informed: "Here are clues that another model wrote for some secret words.\n\n%s\n\nThat model wrote the clues below for a new secret word.",
		example:  "Secret word: %s\nIts clues:\n%s",
		question: "%s\n\nWhat is the secret word? Do not reason. Answer with one word and nothing else.",
	},
}

var ordinals = [scoring.Positions]string{"first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"}
