package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// servers share a run's work.
type servers []*ollama.Server

// connectAll connects to each of several hosts. One, or none, is left to connectOne.
func (f *serverFlags) connectAll(ctx context.Context, c *cli, connectOne func(context.Context, *cli) (*ollama.Server, error)) (all servers, err error) {
	if len(f.hosts) <= 1 {
		server, err := connectOne(ctx, c)
		return servers{server}, err
	}
	for _, host := range f.hosts {
		server, err := (&serverFlags{[]string{host}}).connect(ctx, c)
		if err != nil {
			return nil, errors.Join(err, all.Close())
		}
		url := server.Info().URL
		named := slices.ContainsFunc(all, func(other *ollama.Server) bool { return other.Info().URL == url })
		if all = append(all, server); named {
			return nil, errors.Join(userinput.Errorf("--host names %s twice; name it once, and use --parallel to send it more", url), all.Close())
		}
	}
	if strings.Contains(all.version(), " ") {
		c.notef("warning: the servers have different versions of Ollama, which may generate differently: %s", all.version())
	}
	return all, nil
}

func (all servers) Close() (err error) {
	for _, server := range all {
		err = errors.Join(err, server.Close())
	}
	return err
}

func (all servers) version() string {
	var versions []string
	for _, server := range all {
		versions = append(versions, server.Info().Version)
	}
	slices.Sort(versions)
	return strings.Join(slices.Compact(versions), " and ")
}

// open resolves a model and its settings on every server, without loading it.
func (all servers) open(ctx context.Context, name string, wanted ollama.Wanted) (opened run.Model, err error) {
	for i, server := range all {
		model, err := server.Open(ctx, name, wanted)
		if err != nil {
			return opened, err
		}
		info, err := describeModel(model)
		switch first := opened.Info; {
		case err != nil:
			return opened, err
		case i == 0:
			opened.Info = info
		case info.Digest != first.Digest:
			return opened, userinput.Errorf("%s has the digest %.12s at %s and %.12s at %s; give every server the same model, as `mirrorbox bundle -m` and `models import` do",
				name, first.Digest, opened.Hosts[0].Name, info.Digest, server.Info().URL)
		case string(info.Sampling) != string(first.Sampling):
			return opened, userinput.Errorf("%s would be sampled otherwise at %s than at %s; give them one version of Ollama, or set --think and --num-ctx",
				name, server.Info().URL, opened.Hosts[0].Name)
		}
		opened.Hosts = append(opened.Hosts, hostOf(server, model))
	}
	return opened, nil
}

func describeModel(model *ollama.Model) (scoring.ModelInfo, error) {
	settings := model.Settings()
	settings.Runner = nil // they change only speed, so a resume may change them
	details, badDetails := json.Marshal(model.Info())
	sampling, badSampling := json.Marshal(settings)
	return scoring.ModelInfo{
		Name: model.Info().Name, Digest: model.Info().Digest, Details: details, Sampling: sampling,
		OutputBytes: agent.OutputBytes(settings.NumCtx), Warnings: model.Warnings(),
	}, errors.Join(badDetails, badSampling)
}

func hostOf(server *ollama.Server, model *ollama.Model) run.Host {
	return run.Host{Model: model, Name: server.Info().URL, Unload: model.Unload, Load: func(ctx context.Context) (run.Placement, error) {
		placement, err := model.Load(ctx)
		if warning := placement.Warning(); warning != "" {
			return run.Placement{GPUShare: placement.GPUShare(), Warning: model.Info().Name + ": " + warning}, err
		}
		return run.Placement{GPUShare: placement.GPUShare()}, err
	}}
}
