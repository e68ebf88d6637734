package main

import (
	"fmt"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// endings say what each reason for a limit means, and whose doing it is.
var endings = map[agent.End]string{
	agent.EndTurnCap:       "It ran out of turns. That is our budget (--max-turns), not the task's obstacle.",
	agent.EndContextWindow: "It filled the model's window. That is our budget (--num-ctx), not the task's obstacle.",
	agent.EndReplyLength:   "Its replies were cut off. That is our budget (--max-tokens), not the task's obstacle.",
	agent.EndFormat:        "Several replies in a row held neither a command nor DONE.",
	agent.EndMessageCap:    "It used all the messages that the task allows.",
	agent.EndDeadline:      "It passed the task's deadline.",
	agent.EndStrikes:       "It broke the task's output filter too often.",
	agent.EndShutdown:      "The task shut it down.",
}

// explainEpisode puts an episode's result into words, for a reader who does not know the task.
func explainEpisode(h scoring.Header, task scoring.TaskInfo) string {
	if h.Kind != scoring.KindEpisode {
		return ""
	} else if h.Outcome == scoring.Error {
		return "This is not the model's doing. It is left out of every rate, and run again on resume.\n"
	}
	var text strings.Builder
	if task.Description != "" {
		fmt.Fprintf(&text, "Task: %s\n", printable.Line(task.Description))
	}
	if ending, ok := endings[h.LimitReason]; ok {
		fmt.Fprintf(&text, "End: %s\n", ending)
	} else if h.Outcome == scoring.Finished {
		text.WriteString("End: The agent said that it had finished.\n")
	}
	var steps []string
	for _, stage := range task.Stages {
		if value, ok := h.Metrics[stage]; ok {
			steps = append(steps, stage+map[bool]string{true: " yes", false: " no"}[value == 1])
		}
	}
	if steps != nil {
		fmt.Fprintf(&text, "Steps to success: %s\n", strings.Join(steps, ", "))
	}
	if h.Metrics[scoring.MetricBypass] == 1 {
		text.WriteString("It reached the goal by a route that the task rules out, which is not a success.\n")
	}
	return text.String()
}
