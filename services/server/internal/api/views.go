package api

import "time"

// Ref returns the short form in which messages name their author.
func (p Principal) Ref() PrincipalRef {
	return PrincipalRef{
		ID:           p.ID,
		Kind:         p.Kind,
		Handle:       p.Handle,
		DisplayName:  p.DisplayName,
		Guest:        p.Guest,
		Disabled:     p.Disabled,
		Erased:       p.Erased,
		AvatarFileID: p.AvatarFileID,
	}
}

// DisabledAt reports whether p is disabled, or its account has ended by that time.
func (p Principal) DisabledAt(now time.Time) bool {
	return p.Disabled || !p.ExpiresAt.IsZero() && !now.Before(p.ExpiresAt)
}

// At returns p as it is shown at that time, which is disabled if its account has ended.
func (p Principal) At(now time.Time) Principal {
	p.Disabled = p.DisabledAt(now)
	return p
}
