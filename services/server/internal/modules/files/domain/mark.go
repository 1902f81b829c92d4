package domain

import "example.com/bothy/services/server/internal/kernel/ids"

// MarkKey is where a store keeps its Mark.
const MarkKey = "owner.json"

// Mark names the one instance that may delete from a store.
type Mark struct {
	InstanceID ids.ID `json:"instance_id"`
	// DataDirID is set if the instance has a private database, and names its data_dir but no copy of that.
	DataDirID string `json:"data_dir_id,omitzero"`
}

// Admits reports whether the instance that would write the other mark owns the store.
//
// A data_dir runs one private database at a time. Another one in the same place has therefore replaced the owner,
// as it does in a rollback, and cannot be a second user of the store.
func (m Mark) Admits(other Mark) bool {
	sameInstance := m.InstanceID != ids.None && m.InstanceID == other.InstanceID
	sameDataDir := m.DataDirID != "" && m.DataDirID == other.DataDirID
	return sameInstance || sameDataDir
}
