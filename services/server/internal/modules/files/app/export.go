package app

import (
	"context"
	"io"
	"slices"

	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
)

// OnExport adds the files of a person that belong to no message: their picture, and what they have not sent yet. All
// others reach an export with their messages.
func (s *Service) OnExport(ctx context.Context, e lifecycle.Export) error {
	if e.PersonID == ids.None {
		return nil
	}
	loose, err := s.queries.LooseFilesOf(ctx, e.PersonID)
	if err != nil {
		return err
	}
	for page := range slices.Chunk(loose, batch) {
		if err := s.exportLoose(ctx, e, page); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) exportLoose(ctx context.Context, e lifecycle.Export, fileIDs []ids.ID) error {
	found, err := s.records(ctx, fileIDs...)
	if err != nil {
		return err
	}
	var allowed []ids.ID
	var sources []lifecycle.Source
	for _, file := range found {
		if readable, err := e.Allows(ctx, authorize.FileRead, file.resource()); err != nil {
			return err
		} else if readable {
			allowed = append(allowed, file.ID)
			sources = append(sources, lifecycle.Source{Kind: lifecycle.FromFile, ID: file.ID},
				lifecycle.Source{Kind: lifecycle.FromChannel, ID: file.ScopeChannelID})
		}
	}
	if err := e.Hold(ctx, sources...); err != nil {
		return err
	}
	if found, err = s.records(ctx, allowed...); err != nil {
		return err
	}
	for _, file := range found {
		if file.state().Deleted {
			continue
		}
		if err := e.AddFile(file.view()); err != nil {
			return err
		}
	}
	return nil
}

// OpenServable implements files.Exports.
func (s *Service) OpenServable(ctx context.Context, fileID ids.ID) (io.ReadCloser, error) {
	file, err := s.load(ctx, fileID)
	if err != nil {
		return nil, err
	}
	if err := s.requireServable(file); err != nil {
		return nil, err
	}
	return s.openObject(ctx, file, file.ObjectKey)
}
