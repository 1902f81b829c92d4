package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/identity/domain"
)

// namedMember is an entry of the list that Search walks.
type namedMember struct {
	member *identity.Member
	name   domain.Name
}

// loadNames returns all principals in alphabetical order.
func (d *Directory) loadNames(ctx context.Context) ([]namedMember, error) {
	all, err := d.All(ctx)
	if err != nil {
		return nil, err
	}
	names := make([]namedMember, len(all))
	for i := range all {
		names[i] = namedMember{&all[i], domain.NewName(all[i].Handle, all[i].DisplayName)}
	}
	slices.SortFunc(names, func(a, b namedMember) int { return a.name.Compare(b.name) })
	return names, nil
}

// Search implements identity.Directory.
func (d *Directory) Search(ctx context.Context, typed string) (identity.Found, error) {
	names, err := d.names.Get(ctx)
	if err != nil {
		return identity.Found{}, err
	}
	query := domain.NewNameQuery(typed)
	var byMatch [domain.NoMatch][]*identity.Member
	for _, entry := range names {
		if match := query.Match(entry.name); match != domain.NoMatch {
			byMatch[match] = append(byMatch[match], entry.member)
		}
	}
	return identity.Found{Members: slices.Concat(byMatch[:]...), ByHandle: len(byMatch[domain.MatchHandle]) > 0}, nil
}
