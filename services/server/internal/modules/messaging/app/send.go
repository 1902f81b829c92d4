package app

import (
	"bytes"
	"context"
	"errors"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/messaging/domain"
)

// send is one request to post a message, checked as far as it can be without a lock.
type send struct {
	ctx                 context.Context
	threadID, channelID ids.ID
	request             api.MessageCreate
	pointer             string
	// topLevel is set if the rule of the channel on who can post applies. It does not if endsRun is set, so that a
	// run which began in the main thread before the rule was made keeps its reply.
	topLevel, endsRun bool
	hash              []byte
	mentioned         mentioned
	// refusal stops a new message but not a repeat, which was valid in its time.
	refusal error

	// requeued is set once a group has left it without an outcome. If that
	// group failed, alone keeps it out of further ones.
	requeued, alone bool
	done            chan outcome
}

// outcome is what became of a send.
type outcome struct {
	message api.Message
	// repeats is the earlier message, if the send was a repeat.
	repeats ids.ID
	err     error
}

var errMoved = errors.New("the thread has moved since the send was authorized")

// Send posts a message, and reports whether it repeats an earlier one.
func (s *Service) Send(
	ctx context.Context,
	threadID ids.ID,
	request api.MessageCreate,
) (m api.Message, repeat bool, err error) {
	for {
		one, err := s.prepareIn(&send{ctx: ctx, threadID: threadID, request: request})
		if err != nil {
			return m, false, err
		}
		result := s.queue.submit(one)
		if !errors.Is(result.err, errMoved) {
			return s.answer(ctx, result)
		}
		if ctx, err = s.Permissions.Pin(ctx); err != nil {
			return m, false, err
		}
	}
}

// Reply implements messaging.Writer.
func (s *Service) Reply(
	ctx context.Context,
	threadID ids.ID,
	request api.MessageCreate,
	pointer string,
) (none api.Message, err error) {
	threads, err := s.Threads.Lock(ctx, threadID)
	if err != nil {
		return none, err
	}
	one, err := s.prepareIn(&send{ctx: ctx, threadID: threadID, request: request, pointer: pointer, endsRun: true})
	if err != nil {
		return none, err
	}
	outcomes, err := s.repeats(ctx, []*send{one})
	if err != nil {
		return none, err
	}
	if err := s.store(ctx, []*send{one}, threads, outcomes); err != nil {
		return none, err
	}
	m, _, err := s.answer(ctx, outcomes[one])
	return m, err
}

func (s *Service) answer(ctx context.Context, result outcome) (m api.Message, repeat bool, err error) {
	if result.err != nil || result.repeats == ids.None {
		return result.message, false, result.err
	}
	m, err = s.loadOwn(ctx, result.repeats)
	return m, true, err
}

// prepareIn prepares a send into a thread that exists.
func (s *Service) prepareIn(one *send) (*send, error) {
	channel, err := s.Channels.ChannelOf(one.ctx, one.threadID)
	if err != nil {
		return nil, err
	}
	// The decision names the channel, so that the unit of work can tell whether it still holds.
	one.channelID, one.topLevel = channel.ID, one.threadID == channel.MainThreadID && !one.endsRun
	return one, s.prepare(one, domain.InThread(one.threadID))
}

func (s *Service) prepare(one *send, hashContext string) error {
	ctx, request := one.ctx, one.request
	resource := authorize.Channel(one.channelID)
	resource.HasAttachments, resource.TopLevel = len(request.AttachmentFileIDs) > 0, one.topLevel
	if err := s.Authorizer.Require(ctx, authorize.MessageCreate, resource); err != nil {
		return err
	}
	if err := domain.CheckBody(request, one.pointer, s.limits); err != nil {
		return err
	}
	one.hash = domain.RequestHash(hashContext, request)
	one.mentioned, one.refusal = s.resolveMentions(
		ctx,
		one.channelID,
		request.ContentMd,
		request.MentionIDs,
		one.pointer,
	)
	if one.refusal == nil && request.ReplyToMessageID != ids.None {
		quoted, err := s.row(ctx, request.ReplyToMessageID)
		if one.refusal = err; errs.Is(err, errs.NotFound) || err == nil && quoted.ThreadID != one.threadID {
			one.refusal = errs.Invalid(one.pointer+"/reply_to_message_id", "not_in_thread",
				"Must be a message of the same thread.")
		}
	}
	return nil
}

// sendKey is what makes a send unique.
type sendKey struct{ authorID, clientMsgID ids.ID }

func (one *send) key() sendKey { return sendKey{actor.From(one.ctx).ID, one.request.ClientMsgID} }

// repeats returns an outcome for each send whose key is taken. If another
// unit takes one meanwhile, this one runs again and finds it.
func (s *Service) repeats(ctx context.Context, sends []*send) (map[*send]outcome, error) {
	txn.RerunOnViolation(ctx, "messages_client_msg_id_key")
	clientMsgIDs := make([]ids.ID, len(sends))
	for i, one := range sends {
		clientMsgIDs[i] = one.request.ClientMsgID
	}
	earlier, err := s.queries.SentBefore(ctx, clientMsgIDs)
	outcomes := make(map[*send]outcome, len(sends))
	for _, row := range earlier {
		for _, one := range sends {
			switch {
			case one.key() != sendKey{row.AuthorPrincipalID, row.ClientMsgID}:
			case bytes.Equal(one.hash, row.ClientPayloadSha256):
				outcomes[one] = outcome{repeats: row.ID}
			default:
				outcomes[one] = outcome{err: errs.New(errs.IdempotencyKeyReuse,
					"This client_msg_id was used for a different message. Make a new one for each message.")}
			}
		}
	}
	return outcomes, err
}

// store posts the sends that have no outcome yet into their locked threads. An
// error concerns them all. A send that is left without an outcome must be tried
// again: its thread is not among threads, or it has the key of an earlier one.
func (s *Service) store(
	ctx context.Context,
	sends []*send,
	threads map[ids.ID]*chat.Thread,
	outcomes map[*send]outcome,
) (err error) {
	var postings []*posting
	posted := map[*send]*posting{}
	taken := map[sendKey]bool{}
	for _, one := range sends {
		thread := threads[one.threadID]
		_, settled := outcomes[one]
		switch {
		case thread != nil && thread.ChannelID != one.channelID:
			outcomes[one] = outcome{err: errMoved}
		case settled, thread == nil, taken[one.key()]:
		case one.refusal != nil:
			outcomes[one] = outcome{err: one.refusal}
		default:
			taken[one.key()], posted[one] = true, one.posting(ctx, thread)
			postings = append(postings, posted[one])
		}
	}
	if len(postings) > 0 {
		err = s.post(ctx, postings...)
	}
	for one, p := range posted {
		outcomes[one] = outcome{message: p.message}
	}
	return err
}

func (one *send) posting(unit context.Context, thread *chat.Thread) *posting {
	author, request := actor.From(one.ctx).PrincipalRef, one.request
	return &posting{
		ctx:     txn.Join(unit, one.ctx),
		thread:  thread,
		hash:    one.hash,
		fileIDs: request.AttachmentFileIDs,
		pointer: one.pointer,
		facts:   messaging.MessagePosted{ClearDraft: request.ClearDraft, NamedAgentIDs: one.mentioned.agentIDs},
		message: api.Message{
			Author:           author,
			ClientMsgID:      request.ClientMsgID,
			Origin:           domain.OriginOf(author.Kind),
			Kind:             api.MessageKindText,
			ContentMd:        request.ContentMd,
			ReplyToMessageID: request.ReplyToMessageID,
			Silent:           request.Silent,
			MentionIDs:       one.mentioned.principalIDs,
		},
	}
}
