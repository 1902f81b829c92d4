package domain

import (
	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
)

// who limits an action to some principals, whatever rights they hold.
type who int

const (
	anyone who = iota
	people
	peopleAndApps
	agents
	owners
	selfOrOwner
	// tokenIssuer is a person for themselves, or an owner for an agent or app.
	tokenIssuer
	agentOfRun
)

// rule is what an action needs once its resource is visible.
type rule struct {
	who   who
	needs Rights
	// scope is what the token of an app needs.
	scope api.Scope
	// writes actions are refused in read-only and archived channels.
	writes bool
	// own actions are only for the resource's owner.
	own bool
	// orManage lets manage stand in for needs and own.
	orManage bool
	// inRun actions are open to an invocation token.
	inRun bool
}

const (
	readMessages  = api.ScopeMessagesRead
	writeMessages = api.ScopeMessagesWrite
)

var rules = map[authorize.Action]rule{
	authorize.SelfRead:    {inRun: true},
	authorize.SelfUpdate:  {who: people},
	authorize.UserList:    {who: peopleAndApps, scope: api.ScopeUsersRead},
	authorize.UserRead:    {scope: api.ScopeUsersRead},
	authorize.UserUpdate:  {who: selfOrOwner},
	authorize.UserManage:  {who: owners},
	authorize.GroupManage: {who: owners},
	authorize.AgentList:   {inRun: true},
	authorize.AgentRead:   {inRun: true},
	authorize.AgentManage: {who: owners},
	authorize.AppManage:   {who: owners},
	authorize.TokenCreate: {who: tokenIssuer},
	authorize.TokenManage: {who: selfOrOwner},
	authorize.GrantManage: {needs: Manage},
	authorize.AccessRead:  {who: people},
	authorize.AuditRead:   {who: owners},
	authorize.StorageRead: {who: owners},

	authorize.InstanceManage: {who: owners},

	authorize.SpaceList:      {inRun: true},
	authorize.SpaceRead:      {inRun: true},
	authorize.SpaceManage:    {who: owners},
	authorize.ChannelCreate:  {needs: Manage},
	authorize.ChannelRead:    {inRun: true},
	authorize.ChannelUpdate:  {needs: Manage},
	authorize.OperatorAssign: {who: owners},
	authorize.DMOpen:         {who: people},
	authorize.TagManage:      {needs: Manage, writes: true},
	authorize.ThreadCreate:   {needs: Write, scope: writeMessages, writes: true, inRun: true},
	authorize.ThreadRead:     {scope: readMessages, inRun: true},
	authorize.ThreadUpdate: {
		needs: Write, scope: writeMessages, writes: true, own: true, orManage: true, inRun: true,
	},
	authorize.ThreadClose: {needs: Write, scope: writeMessages, writes: true, inRun: true},
	authorize.ThreadMove:  {needs: Manage, writes: true},

	authorize.MessageCreate:  {needs: Write, scope: writeMessages, writes: true, inRun: true},
	authorize.MessageRead:    {scope: readMessages, inRun: true},
	authorize.MessageList:    {scope: readMessages, inRun: true},
	authorize.MessageEdit:    {needs: Write, scope: writeMessages, writes: true, own: true},
	authorize.MessageDelete:  {needs: Write, scope: writeMessages, writes: true, own: true, orManage: true},
	authorize.MessageReact:   {needs: Write, scope: writeMessages, writes: true, inRun: true},
	authorize.MessagePin:     {needs: Manage, writes: true},
	authorize.PersonalUpdate: {scope: readMessages},
	authorize.PersonalList:   {scope: readMessages},
	authorize.SavedTextUse:   {who: people},
	authorize.SavedTextShare: {who: people, needs: Write, writes: true, own: true, orManage: true},

	authorize.FileUpload:  {needs: Write | Upload, scope: api.ScopeFilesWrite, writes: true, inRun: true},
	authorize.FileRead:    {scope: api.ScopeFilesRead, inRun: true},
	authorize.FileTicket:  {scope: api.ScopeFilesRead},
	authorize.FileList:    {scope: api.ScopeFilesRead, inRun: true},
	authorize.FileDelete:  {scope: api.ScopeFilesWrite, inRun: true},
	authorize.FileRelease: {who: owners},
	// A run cannot ask, because that shows a name of its choice to owners who may not read its thread.
	authorize.FileRequestRelease: {scope: api.ScopeFilesWrite, own: true},

	authorize.EventsRead:         {scope: api.ScopeEventsSubscribe},
	authorize.AgentEventsConsume: {who: agents},
	authorize.AgentInvoke:        {who: people, needs: Trigger, writes: true},
	authorize.RunList:            {scope: readMessages},
	authorize.RunRead:            {scope: readMessages, inRun: true},
	authorize.RunReport:          {who: agentOfRun, inRun: true},
	authorize.RunControl:         {needs: Trigger, own: true, orManage: true},
	authorize.RunApprove:         {who: people, needs: Trigger | ApproveActions, writes: true},
	authorize.UsageRead:          {who: people},

	authorize.ExportUse:     {who: people},
	authorize.ChannelExport: {who: people, needs: Manage},
	authorize.UserExport:    {who: selfOrOwner},

	// Neither is marked as writing, so that archiving a channel does not cost its automations their sponsors.
	authorize.AutomationManage:  {who: people, needs: Manage},
	authorize.AutomationSponsor: {who: people, needs: Trigger | Manage},
}
