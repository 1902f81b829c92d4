package domain

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/authz"
)

var (
	alex     = api.Principal{ID: ids.New(), Kind: api.PrincipalKindUser}
	theOwner = api.Principal{ID: ids.New(), Kind: api.PrincipalKindUser, Owner: true}
	anAgent  = api.Principal{ID: ids.New(), Kind: api.PrincipalKindAgent}
	anApp    = api.Principal{ID: ids.New(), Kind: api.PrincipalKindApp}
)

// outcome is "allowed", or the reason of the refusal, or its code if it has none.
func outcome(q Question) string {
	refusal := Decide(q)
	if refusal == nil {
		return "allowed"
	}
	return cmp.Or(refusal.Reason, string(refusal.Code))
}

// The rows repeat the table in docs/api/permissions.md, for a person and for something that is someone else's.
func TestEachActionNeedsExactlyItsRights(t *testing.T) {
	for needed, actions := range map[Rights][]authorize.Action{
		Read: {
			authorize.SpaceRead, authorize.ChannelRead, authorize.ThreadRead, authorize.MessageRead, authorize.FileRead,
			authorize.RunRead, authorize.PersonalUpdate, authorize.AccessRead,
		},
		Write:          {authorize.MessageCreate, authorize.MessageReact, authorize.ThreadCreate, authorize.ThreadClose},
		Write | Upload: {authorize.FileUpload},
		Read | Manage: {
			authorize.ChannelCreate, authorize.ChannelUpdate, authorize.MessagePin, authorize.TagManage,
			authorize.GrantManage, authorize.ThreadMove, authorize.MessageDelete, authorize.ThreadUpdate,
			authorize.RunControl,
		},
		Trigger:                  {authorize.AgentInvoke},
		Trigger | ApproveActions: {authorize.RunApprove},
	} {
		for _, action := range actions {
			for _, level := range []Rights{Read, Write, Trigger} {
				for capabilities := Rights(0); capabilities <= Upload|ApproveActions|Manage; capabilities += Upload {
					q := Question{Action: action, Caller: alex, Rights: level | capabilities}
					assert.Equal(t, q.Rights.Has(needed), Decide(q) == nil, "%s with %06b", action, q.Rights)
				}
			}
		}
	}
}

func TestOnlyOwnersAdministerTheInstance(t *testing.T) {
	for _, action := range []authorize.Action{
		authorize.UserManage, authorize.GroupManage, authorize.SpaceManage, authorize.AgentManage, authorize.AppManage,
		authorize.OperatorAssign, authorize.AuditRead, authorize.StorageRead, authorize.FileRelease,
	} {
		assert.Equal(t, "owner_only", outcome(Question{Action: action, Caller: alex, Rights: Everything}), action)
		assert.Equal(t, "allowed", outcome(Question{Action: action, Caller: theOwner}), action)
	}
}

func TestSpecialCases(t *testing.T) {
	own := authorize.Resource{OwnerID: alex.ID}
	archived, readOnly := authz.Place{Archived: true}, authz.Place{ReadOnly: true}
	announcements, topLevel := authz.Place{OnlyManagersPost: true}, authorize.Resource{TopLevel: true}
	post := authorize.MessageCreate
	for _, c := range []struct {
		name, want string
		q          Question
	}{
		{"an unknown action", "level_insufficient", Question{Action: "x", Caller: theOwner, Rights: Everything}},
		{"editing one's own", "allowed", Question{
			Action: authorize.MessageEdit, Caller: alex, Rights: Write, Resource: own,
		}},
		{"editing another's", "level_insufficient", Question{
			Action: authorize.MessageEdit, Caller: theOwner, Rights: Everything, Resource: own,
		}},
		{"deleting one's own", "allowed", Question{
			Action: authorize.MessageDelete, Caller: alex, Rights: Write, Resource: own,
		}},
		{"deleting another's", "capability_missing", Question{
			Action: authorize.MessageDelete, Caller: alex, Rights: Write,
		}},
		{"stopping one's own run", "allowed", Question{
			Action: authorize.RunControl, Caller: alex, Rights: Trigger, Resource: own,
		}},
		{"attaching without upload", "capability_missing", Question{
			Action: post, Caller: alex, Rights: Write, Resource: authorize.Resource{HasAttachments: true},
		}},
		{"pinning in a direct conversation", "allowed", Question{
			Action: authorize.MessagePin, Caller: alex, Rights: Write,
			Place: authz.Place{MemberIDs: []ids.ID{alex.ID}},
		}},
		{"posting in an archive", "channel_archived", Question{
			Action: post, Caller: theOwner, Rights: Everything, Place: archived,
		}},
		{"posting where it is read-only", string(errs.ChannelReadOnly), Question{
			Action: post, Caller: theOwner, Rights: Everything, Place: readOnly,
		}},
		{"restoring an archive", "allowed", Question{
			Action: authorize.ChannelUpdate, Caller: alex, Rights: Read | Manage, Place: archived,
		}},
		{"announcing as a writer", "managers_only", Question{
			Action: post, Caller: alex, Rights: Write, Place: announcements, Resource: topLevel,
		}},
		{"announcing as a manager", "allowed", Question{
			Action: post, Caller: alex, Rights: Write | Manage, Place: announcements, Resource: topLevel,
		}},
		{"replying to an announcement", "allowed", Question{
			Action: post, Caller: alex, Rights: Write, Place: announcements,
		}},
		{"an app without the scope", "scope_missing", Question{Action: post, Caller: anApp, Rights: Write}},
		{"an app with the scope", "allowed", Question{
			Action: post, Caller: anApp, Rights: Write, Scopes: []api.Scope{writeMessages},
		}},
		{"an agent starts an agent", "level_insufficient", Question{
			Action: authorize.AgentInvoke, Caller: anAgent, Rights: Everything,
		}},
		{"an agent lists people", "level_insufficient", Question{Action: authorize.UserList, Caller: anAgent}},
		{"a person polls", "level_insufficient", Question{Action: authorize.AgentEventsConsume, Caller: theOwner}},
		{"an agent reports on another's run", "level_insufficient", Question{
			Action: authorize.RunReport, Caller: anAgent,
		}},
		{"an agent reports on its run", "allowed", Question{
			Action: authorize.RunReport, Caller: anAgent, Resource: authorize.Resource{AgentID: anAgent.ID},
		}},
		{"a run follows the log", "level_insufficient", Question{
			Action: authorize.EventsRead, Caller: anAgent, InRun: true,
		}},
		{"a run posts to others", "audience_wider", Question{
			Action: post, Caller: anAgent, Rights: Write, InRun: true, ReadBeyondAudience: true,
		}},
		{"a run reads what others read too", "allowed", Question{
			Action: authorize.MessageRead, Caller: anAgent, InRun: true, ReadBeyondAudience: true,
		}},
		{"one's own token", "allowed", Question{
			Action: authorize.TokenCreate, Caller: alex, Resource: own, TargetKind: api.PrincipalKindUser,
		}},
		{"an owner makes a person's token", "level_insufficient", Question{
			Action: authorize.TokenCreate, Caller: theOwner, Resource: own, TargetKind: api.PrincipalKindUser,
		}},
		{"an owner makes an agent's token", "allowed", Question{
			Action: authorize.TokenCreate, Caller: theOwner, TargetKind: api.PrincipalKindAgent,
		}},
		{"an agent makes its own token", "owner_only", Question{
			Action: authorize.TokenCreate, Caller: anAgent, Resource: authorize.Principal(anAgent.ID),
			TargetKind: api.PrincipalKindAgent,
		}},
		{"renaming someone else", "owner_only", Question{Action: authorize.UserUpdate, Caller: alex}},
	} {
		assert.Equal(t, c.want, outcome(c.q), c.name)
	}
}

func TestGrantsThatCouldNeverBeHeldAreRefused(t *testing.T) {
	for _, c := range []struct {
		subject api.SubjectKind
		rights  Rights
		valid   bool
	}{
		{api.SubjectKindUser, Everything, true},
		{api.SubjectKindGroup, Read | Manage, true},
		{api.SubjectKindUser, Read | Upload, false},
		{api.SubjectKindUser, Write | ApproveActions, false},
		{api.SubjectKindAgent, Write | Upload, true},
		{api.SubjectKindAgent, Trigger, false},
		{api.SubjectKindApp, Write | Manage, false},
	} {
		assert.Equal(t, c.valid, CheckGrant(c.subject, c.rights) == nil, "%06b to %s", c.rights, c.subject)
	}
}
