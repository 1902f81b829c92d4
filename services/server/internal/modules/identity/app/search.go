package app

import (
	"context"
	"iter"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/identity/domain"
)

// searchable is the principals of one kind, with the index that finds their positions.
type searchable struct {
	members []*identity.Member
	index   *domain.NameIndex
}

func (d *Directory) loadSearchable(ctx context.Context, kind api.PrincipalKind) (s searchable, err error) {
	all, err := d.All(ctx)
	if err != nil {
		return s, err
	}
	var names []domain.Name
	for i := range all {
		if member := &all[i]; member.Kind == kind {
			s.members = append(s.members, member)
			names = append(names, domain.Name{Handle: member.Handle, DisplayName: member.DisplayName})
		}
	}
	s.index = domain.NewNameIndex(names)
	return s, nil
}

// Search implements identity.Directory.
func (d *Directory) Search(
	ctx context.Context, kind api.PrincipalKind, typed string,
) (iter.Seq[*identity.Member], error) {
	s, err := d.searchable[kind].Get(ctx)
	if err != nil {
		return nil, err
	}
	return func(yield func(*identity.Member) bool) {
		for position := range s.index.Find(typed) {
			if !yield(s.members[position]) {
				return
			}
		}
	}, nil
}
