package canary_test

import "slices"

// end is a set of the things that make Bothy forget.
type end int

const (
	// deletion is deleting, revoking or replacing the thing itself.
	deletion end = 1 << iota
	// erasure is the erasure of Alex, and withMessages the choice that Alex's messages go too.
	erasure
	withMessages
	// retention is the end of the periods of messages, and runDays that of retention.run_days.
	retention
	runDays
)

// fate says what removes a text. Every other end must leave it.
type fate struct {
	ends end
	// keptIn are the tables in which a deletion leaves it on purpose. docs/operations/data.md gives the reasons.
	keptIn []string
}

// The tables that let go of what they keep by themselves. The audit log does so only with retention.audit_days.
const (
	answers       = "idempotency_keys"
	events        = "event_log"
	failedUploads = "files"
	audit         = "audit_log"
)

var (
	// saidByAlex and saidByOthers are part of a message, and go with it.
	saidByAlex   = fate{ends: deletion | withMessages | retention}
	saidByOthers = fate{ends: deletion | retention}
	// ofAlex is kept for Alex alone.
	ofAlex = fate{ends: deletion | erasure}
	// shared belongs to a channel or to the instance.
	shared = fate{ends: deletion}
	// name says what something was called, which the audit log is there to remember.
	name = shared.but(answers, events, audit)
	// nameOfAlex names Alex, or another person who is erased.
	nameOfAlex = fate{ends: erasure}
	// runReport is what an agent has reported of a run that Alex started.
	runReport = fate{ends: saidByAlex.ends | runDays}
	// runRecord is what is known of a run when its messages are gone.
	runRecord = fate{ends: retention | runDays}
	// unstored must not be found at any time.
	unstored = fate{}
)

func (f fate) but(keptIn ...string) fate {
	f.keptIn = slices.Concat(f.keptIn, keptIn)
	return f
}

// ways has a line for each way in which text enters Bothy. Where that is a member of a request, the line begins with
// the operation and the member.
var ways = map[string]fate{
	"createMessage content_md":                 saidByAlex,
	"createMessage content_md, edited away":    saidByAlex,
	"createMessage content_md, to a person":    saidByAlex,
	"createMessage content_md, to an agent":    saidByAlex,
	"createMessage content_md, as a trigger":   saidByAlex,
	"createMessage content_md, as a follow-up": saidByAlex,
	"createMessage content_md, as a parent":    saidByAlex,
	"createMessage content_md, moved":          saidByAlex,
	"createMessage content_md, pushed":         saidByOthers,
	"editMessage content_md":                   saidByAlex,
	"createThread first_message.content_md":    saidByAlex,
	"createThread title":                       saidByOthers.but(answers),
	"updateThread title":                       saidByOthers.but(answers),
	"putDraft content_md":                      ofAlex,
	"putDraft content_md, with a file":         ofAlex,
	"createSavedText name":                     ofAlex,
	"createSavedText content_md":               ofAlex,
	"updateSavedText name":                     shared,
	"updateSavedText content_md":               shared,
	"uploadFile name":                          saidByAlex,
	"uploadFile bytes, of a text":              saidByAlex,
	"uploadFile bytes, of a zipped document":   saidByAlex,
	"uploadFile bytes, of a picture":           saidByAlex,
	"uploadFile name, quarantined":             saidByAlex,
	"uploadFile name, never sent":              ofAlex,
	"createUpload name":                        saidByAlex,
	"createUpload declared_mime_type":          saidByAlex,
	"createUpload name, never completed":       ofAlex.but(events, failedUploads),
	"uploadPart bytes":                         saidByAlex,
	"uploadPart bytes, never completed":        ofAlex,
	"a picture's comment":                      unstored,
	"transcript":                               saidByAlex,
	"reportRunProgress status_line":            runReport,
	"reportRunProgress text_delta":             runReport,
	"reportRunProgress steps.id":               runReport,
	"reportRunProgress steps.title":            runReport,
	"reportRunProgress steps.detail":           runReport,
	"reportRunProgress setup.mode":             runRecord,
	"reportRunProgress setup.model":            runRecord,
	"awaitRunInput id":                         saidByOthers,
	"awaitRunInput prompt":                     saidByOthers,
	"awaitRunInput detail":                     saidByOthers,
	"awaitRunInput options.id":                 saidByOthers,
	"awaitRunInput options.label":              saidByOthers,
	"answerRun text":                           saidByAlex,
	"createMessage content_md, as an answer":   saidByAlex,
	"finishRun reason":                         runReport,
	"finishRun reply.content_md":               saidByOthers,
	"finishRun usage.model":                    runRecord,
	"setAgentCommands commands.name":           shared,
	"setAgentCommands commands.description":    shared,
	"setAgentCommands commands.hint":           shared,
	"createHook name":                          name,
	"createHook secret":                        shared,
	"createHook instructions":                  shared,
	"createHook events":                        shared,
	"updateHook name":                          name.but("messages", "principals"),
	"updateHook secret":                        shared,
	"updateHook instructions":                  shared,
	"updateHook events":                        shared,
	"delivery of a text":                       saidByOthers,
	"delivery of JSON":                         saidByOthers,
	"delivery for Slack":                       saidByOthers,
	"delivery of an alert":                     saidByOthers,
	"delivery from GitHub":                     saidByOthers,
	"delivery, its Idempotency-Key":            unstored,
	"createSchedule name":                      name.but("messages"),
	"createSchedule prompt":                    shared,
	"updateSchedule name":                      name.but("messages"),
	"updateSchedule prompt":                    shared,
	"import from Slack, a message":             saidByAlex,
	"import from Slack, a reply":               saidByAlex,
	"import from Slack, a file's name":         saidByAlex,
	"import from Slack, a file's bytes":        saidByAlex,
	"import from Slack, a missing file's name": saidByAlex,
	"import from Slack, a topic":               shared,
	"import from Slack, a person's name":       nameOfAlex,
	"import from Slack, a person's handle":     nameOfAlex,
	"import from Slack, a person's address":    nameOfAlex,
	"import from Discord, a message":           saidByAlex,
	"createSpace name":                         name,
	"updateSpace name":                         name,
	"createChannel name":                       name,
	"createChannel topic":                      shared.but(answers),
	"updateChannel name":                       name,
	"updateChannel topic":                      shared.but(answers),
	"updateChannel prompt":                     shared.but(answers),
	"createTag name":                           shared,
	"updateTag name":                           shared,
	"createGroup name":                         name,
	"updateGroup name":                         name,
	"updateInstance name":                      name,
	"setLogo bytes":                            shared,
	"createAgent handle":                       name,
	"createAgent display_name":                 name,
	"updateAgent handle":                       name,
	"updateAgent display_name":                 name,
	"createApp handle":                         name.but("principals"),
	"createApp display_name":                   name,
	"updateApp display_name":                   name,
	"createInvitation name":                    name.but("invitations"),
	"createUser handle":                        nameOfAlex,
	"createUser display_name":                  nameOfAlex,
	"updateUser handle":                        nameOfAlex,
	"updateUser display_name":                  nameOfAlex,
	"acceptInvitation handle":                  nameOfAlex,
	"acceptInvitation display_name":            nameOfAlex,
	"acceptInvitation password":                unstored,
	"redeemSignInLink password":                unstored,
	"setPassword new_password":                 unstored,
	"login handle, mistyped":                   unstored,
	"login password":                           unstored,
	"User-Agent of a browser":                  ofAlex,
	"single sign-on, the subject":              ofAlex.but(audit),
	"single sign-on, the address":              ofAlex,
	"setAvatar bytes":                          ofAlex,
	"createToken name":                         ofAlex.but(audit, "tokens"),
	"createGrant reason":                       ofAlex.but(answers, "grants"),
	"previewGrant reason":                      unstored,
	"createPushSubscription name":              ofAlex,
	"createPushSubscription endpoint":          ofAlex,
	"search":                                   unstored,
}

// noWords are the members of requests into which no word of one's own fits, or that another line stands for.
var noWords = []string{
	// Secrets and answers that are only compared.
	"setPassword current_password", "linkIdentity current_password", "startOidc link_token",
	"startOidc invitation_token", "finishOidc state", "finishOidc code", "finishOidc error",
	"inspectSignInLink token", "redeemSignInLink token", "inspectInvitation token", "acceptInvitation token",
	"startRun invocation_token", "answerRun option_id",
	// These are refused.
	"createMessage components", "createThread first_message.components", "finishRun reply.components",
	// These travel in a cookie.
	"linkIdentity return_to", "startOidc return_to",
	// The first owner names themselves with these, which goes the way of createUser.
	"redeemSignInLink handle", "redeemSignInLink display_name",
	// Keys, digests and times.
	"createPushSubscription keys.p256dh", "createPushSubscription keys.auth", "createUpload sha256",
	"completeUpload parts.etag", "setTimeZone time_zone", "createSchedule cron", "createSchedule time_zone",
	"updateSchedule cron", "updateSchedule time_zone", "previewSchedule cron", "previewSchedule time_zone",
	"updateNotificationSettings quiet_hours.from", "updateNotificationSettings quiet_hours.until",
}
