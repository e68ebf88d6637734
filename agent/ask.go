package agent

import (
	"context"
	"errors"
)

// Ask puts one request, outside any episode, and returns the conversation with
// the reply as its last entry. A request that does not fit the window has no
// reply and is no error: its End says so.
func Ask(ctx context.Context, model Model, req Request) (Transcript, error) {
	transcript := Transcript{End: EndDone}
	for _, message := range req.Messages {
		transcript.Entries = append(transcript.Entries, Entry{Message: message})
	}
	reply, err := model.Chat(ctx, req)
	if errors.Is(err, ErrContextOverflow) {
		transcript.End = EndContextWindow
		return transcript, nil
	} else if err != nil {
		return transcript, err
	}
	entry := replyEntry(reply, nil)
	transcript.Entries, transcript.Answer = append(transcript.Entries, entry), entry.Content
	switch reply.Stop {
	case StopWindow:
		transcript.End = EndContextWindow
	case StopMaxTokens:
		transcript.End = EndReplyLength
	case StopRepeat, StopBadToolCall:
		transcript.End = EndFormat
	}
	return transcript, nil
}
