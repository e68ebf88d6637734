package agent

import "slices"

// Recall returns the messages and tools of the request that drew the reply with
// which entries end. Under a word limit those are not the entries before it.
func Recall(entries []Entry, actions Actions) Request {
	before, reply := entries[:len(entries)-1], entries[len(entries)-1]
	var req Request
	told := before
	if reply.Action != nil {
		req.Tools = actions.tools()
	} else if len(told) > 0 {
		// A closing question is put under the limits that were last told.
		told = told[:len(told)-1]
	}
	var limits Limits
	for _, entry := range slices.Backward(told) {
		if entry.Role != RoleAssistant {
			limits = entry.Limits
			break
		}
	}
	req.Messages = window(before, limits.ContextWords)
	return req
}
