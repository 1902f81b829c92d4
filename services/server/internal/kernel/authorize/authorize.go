// Package authorize is how every module asks for a permission decision. The
// rules live in the authz module.
package authorize

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Authorizer is the one decision function, in the forms that callers need.
// An error from any method denies.
type Authorizer interface {
	// Require returns nil if the actor may do the action, errs.Missing if the
	// actor cannot see the resource, and else a 403 that it also audits.
	Require(ctx context.Context, action Action, resource Resource) error
	// Allows decides for the actor like Require, as a filter: a "no" is
	// neither an error nor audited.
	Allows(ctx context.Context, action Action, resource Resource) (bool, error)
	// AllowsFor is Allows for a principal who is not the caller.
	AllowsFor(ctx context.Context, principalID ids.ID, action Action, resource Resource) (bool, error)
	// VisibleChannels lists the channels that the actor can read. Queries that
	// list content take it as visible_channel_ids.
	VisibleChannels(ctx context.Context) ([]ids.ID, error)
	// Preload loads the rights of many principals with a fixed number of queries,
	// so that the decisions for them under the pin of ctx need none of their own.
	Preload(ctx context.Context, principalIDs []ids.ID) error
	// SeesPeople returns a filter for lists of people: whether the actor can see the person with an id.
	SeesPeople(ctx context.Context) (func(personID ids.ID) bool, error)
}

// Conceal turns the "no" of Allows into errs.Missing, for things whose very
// existence is only for those who may act on them.
func Conceal(allowed bool, err error) error {
	if err == nil && !allowed {
		return errs.Missing()
	}
	return err
}

// Kind says how the visibility of a resource is judged.
type Kind string

// The kinds of resource.
const (
	KindInstance  Kind = "instance"
	KindPrincipal Kind = "principal"
	KindSpace     Kind = "space"
	KindChannel   Kind = "channel"
	KindThread    Kind = "thread"
	KindFile      Kind = "file"
	KindAvatar    Kind = "avatar"
	KindRun       Kind = "run"
)

// Resource describes what an action is done to. It is stored as JSON with an
// idempotency key, so that a replay can be decided again.
type Resource struct {
	Kind Kind   `json:"kind"`
	ID   ids.ID `json:"id,omitzero"`
	// ThreadID places the resource in the channel that the thread is in now.
	ThreadID ids.ID `json:"thread_id,omitzero"`
	// ChannelID places a resource that is in no thread.
	ChannelID ids.ID `json:"channel_id,omitzero"`
	// OwnerID is the creator, the author, the uploader, or the starter of a run.
	OwnerID ids.ID `json:"owner_id,omitzero"`
	// AgentID is the agent of a run.
	AgentID ids.ID `json:"agent_id,omitzero"`
	// RunID is the run whose invocation token uploaded an unattached file.
	RunID ids.ID `json:"run_id,omitzero"`
	// HasAttachments makes message.create need the capability upload.
	HasAttachments bool `json:"has_attachments,omitzero"`
	// TopLevel marks a message for a channel's main thread or a new forum post, which a channel can keep for managers.
	TopLevel bool `json:"top_level,omitzero"`
}

// Instance is the resource of actions that concern the whole server.
func Instance() Resource { return Resource{Kind: KindInstance} }

// Principal describes a person, agent or app.
func Principal(id ids.ID) Resource { return Resource{Kind: KindPrincipal, ID: id, OwnerID: id} }

// Space describes a space.
func Space(id ids.ID) Resource { return Resource{Kind: KindSpace, ID: id} }

// Channel describes a channel.
func Channel(id ids.ID) Resource { return Resource{Kind: KindChannel, ID: id, ChannelID: id} }

// Thread describes a thread and the messages in it.
func Thread(id ids.ID) Resource { return Resource{Kind: KindThread, ID: id, ThreadID: id} }

// Run describes a run of an agent in a thread.
func Run(id, threadID, agentID, starterID ids.ID) Resource {
	return Resource{Kind: KindRun, ID: id, ThreadID: threadID, AgentID: agentID, OwnerID: starterID}
}

// OwnedBy returns r with its creator or author.
func (r Resource) OwnedBy(id ids.ID) Resource {
	r.OwnerID = id
	return r
}

// Avatar describes the picture that a person has set. Everyone who is signed in sees it,
// except for a guest who does not see the person.
func Avatar(id, personID ids.ID) Resource {
	return Resource{Kind: KindAvatar, ID: id, OwnerID: personID}
}

// UnattachedFile describes an upload for a channel, or with no channel a
// picture that is not set yet. Only its uploader sees it.
func UnattachedFile(id, channelID, uploaderID, runID ids.ID) Resource {
	return Resource{Kind: KindFile, ID: id, ChannelID: channelID, OwnerID: uploaderID, RunID: runID}
}

// AttachedFile describes a file on a message. Every reader of the thread sees it.
func AttachedFile(id, threadID, uploaderID ids.ID) Resource {
	return Resource{Kind: KindFile, ID: id, ThreadID: threadID, OwnerID: uploaderID}
}
