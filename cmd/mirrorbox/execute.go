package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/mirrorbox-eval/mirrorbox/internal/atomicfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/bundle"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

const reportFile = run.ReportFile

// executeRun does a launch's work, and closes with the run's figures.
func (c *cli) executeRun(ctx context.Context, config run.Config) error {
	if bundle.Is(config.Dir) {
		return userinput.Errorf("%s is a bundle, whose checksums fix its records; to add to its run, unzip it and delete its %s", config.Dir, bundle.ManifestFile)
	}
	r, err := run.Open(config)
	if err != nil {
		return err
	}
	// From here on it would be stale, however the run ends.
	_ = os.Remove(filepath.Join(config.Dir, reportFile))
	c.notef("recording in %s", config.Dir)
	observer := &progress{cli: c}
	for _, model := range config.Models {
		for _, warning := range model.Info.Warnings {
			observer.Warn(warning)
		}
	}
	timing, err := r.Execute(ctx, observer)
	observer.meter.stop()
	// The folder is held until its report is written, so that the two agree.
	var stored *scoring.Run
	var noPage error
	if err == nil || ctx.Err() == nil {
		if stored, noPage = scoring.Open(config.Dir); noPage == nil {
			noPage = c.writeReportPage(stored)
		}
	}
	if closing(r, &err); err != nil {
		if stored != nil && noPage == nil {
			c.notef("the report so far: %s", filepath.Join(config.Dir, reportFile))
		}
		c.notef("stopped, with all finished work saved. To resume: %s", shellLine(config.Launch.Command))
		return err
	} else if stored == nil {
		return noPage
	}
	summary := scoring.Summarise(stored)
	c.notef("")
	c.printf("%s", summary.Brief())
	c.printTiming(timing)
	if c.notef(""); noPage == nil {
		c.notef("In a browser: %s", filepath.Join(config.Dir, reportFile))
	}
	c.notef("Every figure: mirrorbox report %[1]s\nTranscripts:  mirrorbox show %[1]s\nThe terms:    mirrorbox report --help", shellLine([]string{config.Dir}))
	if n := summary.Errors(); n > 0 {
		return fmt.Errorf("records left in error: %d; `mirrorbox show %s error` lists them, and running them again retries them", n, config.Dir)
	}
	return noPage
}

// writeReportPage replaces the report in a run's folder whole, or removes it.
func (c *cli) writeReportPage(stored *scoring.Run) error {
	defer c.newMeter("writing the report", -1).stop()
	path := filepath.Join(stored.Dir, reportFile)
	if err := atomicfile.Write(path, func(w io.Writer) error { return scoring.WriteReport(w, "html", stored) }); err != nil {
		_ = os.Remove(path)
		return fmt.Errorf("cannot write %s (%w); the records are safe, and `mirrorbox report --format html` writes it elsewhere", path, err)
	}
	return nil
}
