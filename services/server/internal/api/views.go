package api

// Ref returns the short form in which messages name their author.
func (p Principal) Ref() PrincipalRef {
	return PrincipalRef{ID: p.ID, Kind: p.Kind, Handle: p.Handle, DisplayName: p.DisplayName, AvatarFileID: p.AvatarFileID}
}
