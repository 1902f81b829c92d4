package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/png"
	"slices"
)

// fixtures make and find what the timed calls work on, and keep it in variables.
// They are the same at both sizes. seededSite sets the first variables.
var fixtures = slices.Concat([]call{
	{sql: `SELECT id::text FROM channels WHERE kind = 'forum'`, keep: "forum_id"},
	{sql: `SELECT id::text FROM forum_tags WHERE name = 'Tag 1'`, keep: "tag_id"},
	{sql: `SELECT id::text FROM forum_tags WHERE name = 'Tag 0'`, keep: "rare_tag_id"},
	{sql: `SELECT id::text FROM groups WHERE name = 'Group 0'`, keep: "large_group_id"},
	{sql: `SELECT id::text FROM groups WHERE built_in`, keep: "everyone_id"},
	{sql: `SELECT id::text FROM principals WHERE handle = 'agent0'`, keep: "rare_agent_id"},
	{sql: `SELECT id::text FROM principals WHERE handle = 'app0'`, keep: "app_id"},
	{sql: `SELECT id::text FROM threads WHERE kind = 'thread' AND channel_id = '{forum_id}' ORDER BY id LIMIT 1`,
		keep: "post_id"},
	{sql: `SELECT (last_seq / 2)::text FROM threads WHERE id = '{thread_id}'`, keep: "middle_seq"},
	{sql: `SELECT (last_seq / 2)::text FROM event_counter`, keep: "middle_event"},
	{sql: `SELECT (last_seq - 100)::text FROM event_counter`, keep: "recent_event"},
	{sql: `WITH marked AS (UPDATE principals SET imported = true, awaits_sign_in = true WHERE id IN (
		SELECT id FROM principals WHERE kind = 'user' AND NOT is_owner AND NOT disabled ORDER BY id LIMIT 25) RETURNING id)
		SELECT count(*)::text FROM marked`, keep: "newcomers"},

	// Robin is a guest in the two quiet channels, and has a password and a cookie.
	{op: "createUser", as: "alex", body: `{"handle":"robin","display_name":"Robin","guest":true}`, keep: "robin_id=id"},
	grant("user", "{robin_id}", "channel", "{quiet_id}"),
	grant("user", "{robin_id}", "channel", "{other_quiet_id}"),
	newLink,
	{op: "redeemSignInLink", body: `{"token":"{link}","password":"` + robinsPhrase + `"}`},
	{op: "login", body: robinsLogin, keep: "robin=cookie"},

	{op: "createAgent", as: "alex", body: `{"handle":"lotse","display_name":"Lotse"}`, keep: "agent_id=id"},
	grant("agent", "{agent_id}", "space", "{space_id}"),
	{op: "createToken", as: "alex", with: "principal_id={agent_id}", body: `{"name":"bench"}`, keep: "lotse=token"},

	newGroup,
	newUpload,
	{op: "uploadFile", with: "name=photo.png", body: picture(), keep: "picture_id=id"},
	{op: "getFile", with: "file_id={picture_id}", until: checked},
	newMessage,
	{op: "editMessage", body: newText},
	{op: "createThread", body: `{"parent_message_id":"{message_id}"}`, keep: "replies_id=thread.id"},
	{op: "putDraft", body: newText},
	newSavedText,
	{op: "createChannel", as: "alex", body: newName, keep: "exported_id=id"},
}, slices.Repeat([]call{{op: "createMessage", with: "thread_id={replies_id}", body: newSend}}, repliesPerThread))

const (
	robinsPhrase = "a long walk to the bothy"
	robinsLogin  = `{"handle":"robin","password":"` + robinsPhrase + `"}`
	content      = "Minutes of the meeting"
	checked      = `"scan_status":"clean"`

	newName      = `{"name":"{unique}"}`
	newPrincipal = `{"handle":"{unique}","display_name":"Sam"}`
	newText      = `{"content_md":"Hello {unique}"}`
	newSend      = `{"client_msg_id":"{uuid}","content_md":"Hello"}`
	userRef      = `{"user_id":"{user_id}"}`
)

// These calls prepare a timed one, or clean up after it.
var (
	newLink       = call{op: "createSignInLink", as: "alex", with: "user_id={robin_id}", keep: "link=token"}
	newInvitation = call{op: "createInvitation", as: "alex", body: `{}`, keep: "invitation_id=id invitation=token"}
	newIdentity   = call{
		op: "finishOidc", as: "flow", body: `{"state":"{state}","code":"{code}"}`,
		before: steps(
			call{op: "createSignInLink", as: "alex", keep: "link=token"},
			call{op: "startOidc", body: `{"link_token":"{link}"}`, keep: "flow=cookie provider_url=url"},
			call{authorize: "provider_url"},
		),
	}
	newLogin = call{
		op:     "redeemSignInLink",
		body:   `{"token":"{link}"}`,
		keep:   "browser=cookie",
		before: steps(newLink),
	}
	newGroup     = call{op: "createGroup", as: "alex", body: newName, keep: "group_id=id"}
	newMember    = call{op: "addGroupMember", as: "alex", body: userRef}
	newGrant     = grant("user", "{user_id}", "channel", "{channel_id}")
	endGrant     = call{op: "revokeGrant", as: "alex"}
	newSavedText = call{
		op:   "createSavedText",
		body: `{"name":"{unique}","content_md":"Thanks!"}`,
		keep: "saved_text_id=id",
	}
	newHook = call{op: "createHook", as: "alex", body: newName, keep: "hook_id=id"}
	endHook = call{op: "deleteHook", as: "alex"}
	// The address of a hook is no operation of the OpenAPI file.
	newDeliveries = call{keep: "deliveries", sql: `WITH added AS (
		INSERT INTO hook_deliveries (hook_id, id, received_at, size_bytes, event, topic_key, outcome)
		SELECT '{hook_id}', gen_random_uuid(), now(), 100, '', '', 'posted' FROM generate_series(1, 30) RETURNING id)
		SELECT count(*)::text FROM added`}
	newSchedule = call{
		op: "createSchedule", as: "alex", keep: "schedule_id=id",
		body: `{"name":"Digest","agent_id":"{agent_id}","prompt":"Sum up the year","cron":"0 9 31 12 *"}`,
	}
	endSchedule     = call{op: "deleteSchedule", as: "alex"}
	newSubscription = call{
		op:   "createPushSubscription",
		as:   "robin",
		body: `{"endpoint":"{endpoint}","keys":{"p256dh":"{device_key}","auth":"{auth}"}}`,
		keep: "subscription_id=id",
	}
	endSubscription = call{op: "deletePushSubscription", as: "robin"}

	// The channel is new, because an export of one with messages takes as long as those are many.
	newExport = call{
		op: "createExport", as: "alex", body: `{"channel_id":"{exported_id}"}`, keep: "export_id=id",
	}
	endExport = call{op: "deleteExport", as: "alex"}

	newTag     = call{op: "createTag", as: "alex", with: "channel_id={forum_id}", body: newName, keep: "tag_id=id"}
	newMessage = call{op: "createMessage", body: newSend, keep: "message_id=id"}

	newFile = call{
		op: "uploadFile", with: "name=minutes.txt", body: content, keep: "file_id=id",
		after: steps(call{op: "getFile", until: checked}),
	}
	sendFile   = call{op: "createMessage", body: `{"client_msg_id":"{uuid}","attachment_file_ids":["{file_id}"]}`}
	quarantine = call{
		sql: `UPDATE files SET scan_status = 'error', failure_reason = 'encrypted' WHERE id = '{file_id}' RETURNING ''`,
	}
	releaseRequested = call{sql: `UPDATE files SET release_requested_at = now() WHERE id = '{file_id}' RETURNING ''`}
	newAvatar        = call{
		op: "setAvatar", body: picture(), keep: "file_id=id", after: steps(call{op: "getFile", until: checked}),
	}
	newLogo = call{
		op: "setLogo", as: "alex", body: picture(), keep: "file_id=id",
		after: steps(call{op: "getFile", as: "alex", until: checked}),
	}
	announcement = fmt.Sprintf(`{"name":"minutes.txt","size_bytes":%d,"sha256":"%x"}`,
		len(content), sha256.Sum256([]byte(content)))
	newUpload = call{op: "createUpload", body: announcement, keep: "file_id=file_id"}
	endUpload = call{op: "abortUpload"}
	newPart   = call{
		op:     "uploadPart",
		with:   "part_number=1",
		body:   content,
		keep:   "part=@this",
		before: steps(newUpload),
	}

	mentionSam   = call{op: "createMessage", as: "alex", body: `{"client_msg_id":"{uuid}","content_md":"@sam0 Hello"}`}
	mentionLotse = call{op: "createMessage", body: `{"client_msg_id":"{uuid}","content_md":"@lotse Hello"}`,
		keep: "message_id=id"}
	newCommands = call{op: "setAgentCommands", as: "lotse",
		body: `{"commands":[{"name":"review","description":"Review a change"}]}`}
	newInvocation = call{
		op: "pollAgentEvents", as: "lotse", with: "consumer=bench", until: "{message_id}",
		keep: `run_id=events.#(type=="agent.invocation").payload.run_id seq=next_cursor ` +
			`invocation=events.#(type=="agent.invocation").invocation_token`,
		before: steps(mentionLotse),
		after:  steps(acknowledge),
	}
	acknowledge = call{op: "ackAgentEvents", as: "lotse", with: "consumer=bench", body: `{"seq":{seq}}`}
	startRun    = call{op: "startRun", as: "lotse", body: `{"invocation_token":"{invocation}"}`}
	runningRun  = steps(newInvocation, startRun)
	question    = call{op: "awaitRunInput", as: "lotse", body: `{"kind":"question","prompt":"Which one?"}`}
	endRun      = call{op: "finishRun", as: "lotse", body: `{"state":"failed"}`}
	cancelRun   = call{op: "cancelRun"}
)

func steps(calls ...call) []call { return calls }

// grant returns the call that gives a subject the level write on a target.
func grant(subjectKind, subjectID, targetKind, targetID string) call {
	return call{op: "createGrant", as: "alex", keep: "grant_id=id", body: fmt.Sprintf(
		`{"subject_kind":%q,"subject_id":%q,"target_kind":%q,"target_id":%q,"level":"write"}`,
		subjectKind, subjectID, targetKind, targetID)}
}

// picture returns a PNG image.
func picture() string {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 64, 64))) // Writing to memory cannot fail.
	return encoded.String()
}
