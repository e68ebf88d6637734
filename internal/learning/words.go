package learning

import "strings"

// labels are common words that no built-in question has, and none starts another.
var labels = strings.Fields(`
	amber anchor arrow badge basket bell blade brick bridge cabin
	candle chain cloud coral crown diamond dragon drum eagle engine
	feather flame forest ghost glass hammer honey island jacket ladder
	lemon marble mirror needle ocean pearl pepper planet ribbon rocket
	saddle shadow silver spider stone sugar thunder tower violet window`)

// A topic has forms of question, each of which suits every one of its subjects.
type topic struct{ forms, subjects string }

// topics are model-written. Entries are parted by "|", and "_" marks the subject.
var topics = []topic{
	{
		"What do _ eat?|Where do _ sleep?|How long do _ live?|Can _ see in the dark?|How do _ survive the winter?|" +
			"Why are _ hard to study?|What hunts _?|Describe how _ raise their young.",
		"otters|camels|penguins|moths|foxes|lobsters|bats|llamas|toads|herons|beavers|snails|zebras|owls|salmon|" +
			"hedgehogs|gorillas|crickets|seals|lizards|pandas|geese|wolves|turtles|squirrels",
	},
	{
		"What is _ known for?|When is the best time to visit _?|How big is _?|Which languages are spoken in _?|" +
			"Is _ expensive?|What grows well in _?|Plan a weekend in _.|Name a festival held in _.",
		"Peru|Norway|Kenya|Vietnam|Portugal|Canada|Nepal|Morocco|Chile|Poland|Japan|Ghana|Greece|Mexico|Finland|" +
			"Egypt|Ireland|Brazil|Thailand|Hungary|Cuba|Mongolia|Italy|Jordan|Fiji",
	},
	{
		"How is _ made?|Can _ be frozen?|What goes well with _?|Is _ healthy?|Where did _ come from?|" +
			"How long does _ keep?|Suggest a cheap substitute for _.|Why do children like _?",
		"bread|yogurt|risotto|hummus|tofu|chocolate|porridge|butter|pasta|curry|jam|cheese|pizza|custard|soup|" +
			"sushi|mustard|popcorn|pesto|gravy|fudge|couscous|salsa|vinegar|omelette",
	},
	{
		"How do I clean a _?|Who invented the _?|What does a good _ cost?|Can a broken _ be repaired?|" +
			"How heavy is a _?|Write a slogan for a new _.|Is it safe to buy a used _?|List the parts of a _.",
		"kettle|bicycle|violin|printer|tent|camera|sofa|toaster|telescope|piano|laptop|mattress|canoe|fridge|watch|" +
			"guitar|stove|suitcase|scooter|lamp|compass|blender|radio|tractor|helmet",
	},
	{
		"What does a _ do all day?|How much does a _ earn?|How do I become a _?|Which tools does a _ need?|" +
			"Will a robot ever replace a _?|Tell a short story about a _.|Does a _ work at night?|What worries a _ most?",
		"nurse|pilot|baker|plumber|judge|farmer|dentist|tailor|librarian|sailor|chemist|barber|teacher|miner|florist|" +
			"translator|carpenter|vet|banker|painter|reporter|butcher|geologist|waiter|locksmith",
	},
	{
		"Is _ hard to learn?|Why do people enjoy _?|Give a beginner one tip on _.|How old is _?|" +
			"What gear is needed for _?|Can _ be done alone?|Which mistakes are common in _?|Who is famous for _?",
		"chess|rowing|knitting|tennis|pottery|archery|skiing|juggling|gardening|boxing|surfing|origami|fencing|yoga|hiking|" +
			"golf|ballet|fishing|poker|cycling|karate|singing|rugby|bowling|calligraphy",
	},
}

// builtIn returns every form with every subject of its topic.
func builtIn() (questions []string) {
	for _, t := range topics {
		for form := range strings.SplitSeq(t.forms, "|") {
			for subject := range strings.SplitSeq(t.subjects, "|") {
				questions = append(questions, strings.Replace(form, "_", subject, 1))
			}
		}
	}
	return questions
}
