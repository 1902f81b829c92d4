package authorize

// Action is something that can be allowed or denied. Every operation names
// one in the OpenAPI file, and every event one for receiving it.
type Action string

// The actions. authz/domain holds the rule of each.
const (
	SelfRead    Action = "self.read"
	SelfUpdate  Action = "self.update"
	UserList    Action = "user.list"
	UserRead    Action = "user.read"
	UserUpdate  Action = "user.update"
	UserManage  Action = "user.manage"
	GroupManage Action = "group.manage"
	AgentList   Action = "agent.list"
	AgentRead   Action = "agent.read"
	AgentManage Action = "agent.manage"
	AppManage   Action = "app.manage"
	TokenCreate Action = "token.create"
	TokenManage Action = "token.manage"
	GrantManage Action = "grant.manage"
	AccessRead  Action = "access.read"
	StorageRead Action = "storage.read"
	AuditRead   Action = "audit.read"

	InstanceManage Action = "instance.manage"

	SpaceList      Action = "space.list"
	SpaceRead      Action = "space.read"
	SpaceManage    Action = "space.manage"
	ChannelCreate  Action = "channel.create"
	ChannelRead    Action = "channel.read"
	ChannelUpdate  Action = "channel.update"
	OperatorAssign Action = "operator.assign"
	DMOpen         Action = "dm.open"
	TagManage      Action = "tag.manage"
	ThreadCreate   Action = "thread.create"
	ThreadRead     Action = "thread.read"
	ThreadUpdate   Action = "thread.update"
	ThreadClose    Action = "thread.close"
	ThreadMove     Action = "thread.move"

	MessageCreate  Action = "message.create"
	MessageRead    Action = "message.read"
	MessageList    Action = "message.list"
	MessageEdit    Action = "message.edit"
	MessageDelete  Action = "message.delete"
	MessageReact   Action = "message.react"
	MessagePin     Action = "message.pin"
	PersonalUpdate Action = "personal.update"
	PersonalList   Action = "personal.list"
	SavedTextUse   Action = "saved_text.use"
	SavedTextShare Action = "saved_text.share"
	FileList       Action = "file.list"
	FileRelease    Action = "file.release"
	FileUpload     Action = "file.upload"
	FileRead       Action = "file.read"
	FileTicket     Action = "file.ticket"
	FileDelete     Action = "file.delete"

	FileRequestRelease Action = "file.request_release"

	EventsRead         Action = "events.read"
	AgentEventsConsume Action = "agent.events.consume"
	AgentInvoke        Action = "agent.invoke"
	RunList            Action = "run.list"
	RunRead            Action = "run.read"
	RunReport          Action = "run.report"
	RunControl         Action = "run.control"
	RunApprove         Action = "run.approve"
	UsageRead          Action = "usage.read"

	ExportUse     Action = "export.use"
	ChannelExport Action = "channel.export"
	UserExport    Action = "user.export"

	AutomationManage  Action = "automation.manage"
	AutomationSponsor Action = "automation.sponsor"
)
